"""The examples in the README and the docs, run against a real server.

A fence is run when the line above it is `<!-- tested -->`. A page's shell examples make one script,
and its Python examples another.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from earmark.demo.bundle import demo_bundle
from tests.servers import clean_environment, require, serving

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ADDRESS = "127.0.0.1:8000"
FENCE = re.compile(r"^(?:<!-- ([^\n]*) -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NEEDS_A_MARK = re.compile(r"\bcurl |\b(import|from) earmark\b")
ADMIN = {"EARMARK_ADMIN_KEY": "only-for-these-tests"}

# The file outlives a failure that a pipe or a command substitution would hide.
STRICT_SHELL = """set -euo pipefail
curl() { command curl --fail-with-body "$@" || { echo "curl $*" >> "$FAILURES"; return 1; }; }
"""


def examples(page, languages):
    fences = FENCE.findall(page.read_text())
    return [code for mark, language, code in fences if mark == "tested" and language in languages]


def run_examples(page, server, folder):
    shell, python = examples(page, ("sh", "bash")), examples(page, ("python",))
    failures = folder / ".failures"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = clean_environment({**ADMIN, "PATH": path, "FAILURES": failures})
    if shell:
        require(shutil.which("curl") and shutil.which("jq"), "curl and jq")
    for program, parts in (("bash", shell and [STRICT_SHELL, *shell]), (sys.executable, python)):
        if script := "\n".join(parts).replace(ADDRESS, f"127.0.0.1:{server.port}"):
            hosts = set(re.findall(r"(?:127\.0\.0\.1|localhost):\d+", script))
            assert hosts <= {f"127.0.0.1:{server.port}"}, f"Write the server as {ADDRESS}."
            done = subprocess.run(
                [program, "-c", script],
                cwd=folder,
                env=env,
                input="",
                capture_output=True,
                text=True,
                timeout=600,
            )
            assert done.returncode == 0, f"{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    assert not failures.exists(), failures.read_text()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page, ("sh", "bash", "python"))],
    ids=lambda p: p.name,
)
def test_the_examples_run(page, tmp_path):
    with serving("--model", demo_bundle(), env=ADMIN) as server:
        run_examples(page, server, tmp_path)


def test_a_refused_request_fails_its_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f'<!-- tested -->\n```sh\necho "$(curl -s {ADDRESS}/sessions/none)"\n```\n')
    with serving("--model", demo_bundle()) as server, pytest.raises(AssertionError, match="curl"):
        run_examples(page, server, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_curl_and_python_example_is_run_or_says_why_not(page):
    for mark, language, code in FENCE.findall(page.read_text()):
        if mark == "tested":
            assert language in ("sh", "bash", "python"), code
        elif NEEDS_A_MARK.search(code):
            assert mark.startswith("not tested: "), f"Put <!-- tested --> above:\n{code}"
