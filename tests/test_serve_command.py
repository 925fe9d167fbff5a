"""`earmark serve`: what it refuses to start with, and training first."""

import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from earmark.api.settings import read_settings
from earmark.cli import build
from earmark.errors import EarmarkError
from tests.http_talk import eventually, listed, ok, start
from tests.servers import clean_environment, free_port, serving


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)


def refusal(*arguments):
    with pytest.raises(EarmarkError) as caught:
        build()([str(one) for one in arguments], standalone_mode=False)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--workers", "0"], "--workers"),
        (["--port", "70000"], "--port"),
        (["--model", "elsewhere"], "two are called 'default'"),
        (["--model", "b=missing"], "No bundle in missing"),
        (["--split", "b=1"], "'b'"),
        (["--split", "default=-1"], "--split"),
        (["--split", "default=0"], "above zero"),
        (["--origins", "shop.example"], "https://"),
        (["--items", "items.csv"], "not both"),
        (["--separator", ";"], "need --items"),
        (["--db", "earmark.db"], "sqlite:///"),
        (["--db", "mysql://me:secret@127.0.0.1/shop"], "not supported"),
        (["--db", "postgresql://me:top@secret@127.0.0.1/shop"], "%40"),
        (["--db", "sqlite://"], "names a file"),
        (["--db", "sqlite:///missing/earmark.db"], "no folder missing"),
        (["--db", "sqlite:///notes.txt"], "not a database"),
        (["--archive", "notes.txt"], "--archive"),
    ],
    ids=str,
)
def test_a_bad_flag_gets_one_line(shop_model, tmp_path, flags, words):
    notes = tmp_path / "notes.txt"
    notes.write_text("Some notes. " * 100)
    message = refusal("serve", "--model", shop_model, "--port", 0, *flags)
    assert words in message and "secret" not in message
    assert notes.read_text() == "Some notes. " * 100


def test_a_postgres_error_names_the_cause_but_not_the_password(shop_model, postgres_server):
    url = postgres_server.url("absent").replace("@", ":secret@")
    message = refusal("serve", "--model", shop_model, "--port", 0, "--db", url)
    assert '"absent" does not exist' in message and "secret" not in message


def test_a_taken_port_is_named(shop_model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"{port}: Address already in use" in refusal(
            "serve", "--model", shop_model, "--port", port
        )


def test_export_and_training_do_not_make_a_missing_sqlite_file(shop_dir, tmp_path):
    for command in (["export"], ["train", "--items", shop_dir / "items.csv"]):
        assert "no file typo.db" in refusal(*command, "--db", "sqlite:///typo.db")
    assert not list(tmp_path.iterdir())


def test_beyond_loopback_needs_a_key_or_an_opt_out(monkeypatch):
    with pytest.raises(EarmarkError, match="EARMARK_API_KEY, or pass --allow-no-key"):
        read_settings(host="0.0.0.0")
    assert read_settings(host="0.0.0.0", allow_no_key=True).api_key is None
    monkeypatch.setenv("EARMARK_API_KEY", "secret\n")
    assert read_settings(host="0.0.0.0").api_key == "secret"


def test_variables_are_read_and_flags_come_first(monkeypatch):
    monkeypatch.setenv("EARMARK_MODEL", "a=one, b=models/lr=0.1")
    monkeypatch.setenv("EARMARK_PORT", "eighty")
    with pytest.raises(EarmarkError, match="EARMARK_PORT"):
        read_settings()
    models = read_settings(port=80).model
    assert {name: str(path) for name, path in models.items()} == {"a": "one", "b": "models/lr=0.1"}


def test_a_damaged_bundle_stops_several_workers_with_one_line(shop_model, tmp_path):
    model = shutil.copytree(shop_model, tmp_path / "model")
    next(model.glob("fm-*")).write_bytes(b"")
    command = [sys.executable, "-m", "earmark", "serve", "--model", model, "--workers", "2"]
    result = subprocess.run(
        [*command, "--port", str(free_port())], capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1 and "damaged" in result.stderr


def test_a_catalogue_alone_is_served_without_torch_and_workers_end_with_their_parent(tmp_path):
    items = tmp_path / "stock.csv"
    items.write_text("code;title;colour\nA1;Mug;red\nA2;Jug;blue\nA3;Cup;red\n")
    flags = ["--items", items, "--id-column", "code", "--workers", 2]
    with serving(*flags, env={"XDG_CACHE_HOME": tmp_path}) as server:
        assert sorted(listed(start(server, require=["colour:red"]))) == ["A1", "A3"]
        parent = psutil.Process(server.pid)
        assert not any("libtorch" in one.path for one in parent.memory_maps())
        ok(server.http.get("/readyz"))
        workers = parent.children()
        parent.kill()
        eventually(lambda: not any(map(_alive, workers)))


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
