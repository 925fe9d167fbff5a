"""`earmark chat`, driven through its standard input."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from earmark.bundles import write_bundle
from earmark.cli import build
from tests.servers import clean_environment, free_port, serving
from tests.tables import catalog_of, flat_bundle

HOSTILE = "[red]x[/blue]\x1b]0;title\x07\x1b[2J\x9b1m\r\u202e:smile:"


def chat(*flags, keys=(), env=None):
    result = CliRunner().invoke(
        build(), ["chat", *map(str, flags)], "".join(f"{key}\n" for key in keys), env=env
    )
    assert result.exit_code == 0, result.exception
    return result.stdout


def bundle_of(folder, catalog, questions):
    write_bundle(flat_bundle(catalog, questions), folder)
    return folder


def grid(prefix=""):
    return catalog_of(
        {f"{prefix}{n}": [f"colour:{prefix}c{n % 6}", f"size:s{n // 6}"] for n in range(36)}
    )


def test_it_talks_to_the_demo_by_default():
    screen = chat("Thai,", "no", "pork", keys=["?", "w", "q"])
    assert re.search("Understood: Thai, no pork", screen)
    assert re.search(r"\d+ of \d+ items fit", screen)
    assert "u undoes" in screen


def test_numbers_pick_options_and_take_an_item(tmp_path):
    model = bundle_of(tmp_path, grid(), "enumerated")
    screen = chat("--model", model, "--k", 6, keys=["7", "0", "1, 2", "u", "1", "1 2", "2", "q"])
    assert screen.count("The numbers go from 1 to 6.") == 2
    assert "One step back." in screen
    assert "Take one item" in screen
    second = re.findall(r"^ +2  (\d+) +fits", screen, re.MULTILINE)[-1]
    assert screen.endswith(f"{second} it is. Enjoy!\n")


def test_an_exhausted_conversation_can_be_undone_or_restarted(tmp_path):
    model = bundle_of(tmp_path, catalog_of({"only": ["a:b"]}), "binary")
    screen = chat("--model", model, keys=["n", "n", "u", "n", "r", "y"])
    assert screen.count("u undo · r restart") == 2
    assert screen.endswith("Only it is. Enjoy!\n")


def test_catalogue_text_cannot_command_the_terminal(tmp_path):
    catalog = grid(HOSTILE)
    catalog = replace(catalog, details={"description": [HOSTILE] * 36, "url": [HOSTILE] * 36})
    model = bundle_of(tmp_path, catalog, "enumerated")
    env = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": None, "COLUMNS": "500"}
    screen = chat("--model", model, "--k", 1, keys=["w", "1", "1", "w", "1"], env=env)
    assert "\x1b[1m" in screen
    assert "it is" in screen
    unstyled = re.sub(r"\x1b\[[\d;]+m", "", screen)
    assert unstyled.replace("\n", "").isprintable()
    assert "[red]x[/blue]" in unstyled
    assert ":smile:" in unstyled


def test_a_server_gives_the_same_screen_as_its_bundle(tmp_path):
    model, keys = bundle_of(tmp_path, grid(), "binary"), ["y", "u", "n", "s", "w", "c3", "q"]
    env = {"EARMARK_API_KEY": "k"}
    with serving("--model", model, env=env) as server:
        assert chat("--url", server.url, keys=keys, env=env) == chat("--model", model, keys=keys)


@pytest.mark.parametrize(
    ("flag", "cause"), [("--url", "No answer from http://127.0.0.1"), ("--model", "use --url")]
)
def test_a_wrong_address_is_one_line(flag, cause):
    command = [sys.executable, "-m", "earmark", "chat", flag, f"http://127.0.0.1:{free_port()}"]
    done = subprocess.run(
        command, input="", capture_output=True, text=True, env=clean_environment()
    )
    assert done.returncode == 1
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
