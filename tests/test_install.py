"""The package works when installed outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

from earmark import Client
from tests.servers import Server

ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(params=["wheel", "git"])
def python(request, tmp_path):
    """A new environment's Python. It borrows the dependencies, and not the checkout."""
    if request.param == "git":
        if not (ROOT / ".git").exists():
            pytest.skip("needs a git checkout")
        source = f"git+{ROOT.resolve().as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT, cwd=tmp_path)
        (source,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    own = run(python, "-c", "import site; print(site.getsitepackages()[0])", cwd=tmp_path).strip()
    Path(own, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    flags = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(python, "-m", "pip", "install", *flags, source, cwd=tmp_path)
    assert run(python, "-c", "import earmark; print(earmark.__file__)", cwd=tmp_path).startswith(
        own
    )
    return python


@contextmanager
def installed_server(python, folder, *flags):
    server = Server(folder, flags, env={"XDG_CACHE_HOME": os.fspath(folder / "cache")})
    server.python = python
    try:
        server.start()
        with Client(server.url) as client:
            yield client
    finally:
        server.kill()
        server.http.close()


def test_the_demo_and_a_trained_bundle_hold_a_conversation(python, shop_dir, tmp_path):
    with installed_server(python, tmp_path) as client:
        talk = client.start(text="a Japanese soup", max_turns=1)
        assert "miso-soup" in [item["id"] for item in talk.action["items"]]
        talk.accept("miso-soup")
        assert talk.status == "accepted"

    files = ["--items", shop_dir / "items.csv", "--interactions", shop_dir / "train.csv"]
    run(python.with_name("earmark"), "train", *files, cwd=tmp_path)
    with installed_server(python, tmp_path, "--model", "models/default") as client:
        talk = client.start(user_id="u1", attributes=["f0:v1"], max_turns=1)
        assert [item["matches"] for item in talk.action["items"]] == [["f0:v1"]] * 10
