"""The OpenAPI document, and a seeded Schemathesis run against it."""

import os
import subprocess
import sys

import pytest

from tests.http_talk import ADMIN_ENV, ADMIN_KEY, ok, start
from tests.servers import serving

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
)


@pytest.fixture(scope="module")
def demo():
    with serving(env=ADMIN_ENV) as server:
        yield server


def test_the_documents_examples_fit_the_demo(demo):
    paths = ok(demo.http.get("/openapi.json"))["paths"]

    def examples(path, method="post"):
        content = paths[path][method]["requestBody"]["content"]["application/json"]
        return [example["value"] for example in content["examples"].values()]

    for opening in examples("/sessions"):
        assert start(demo, **opening)["status"] == "active"
    for body in examples("/turn"):
        assert demo.http.post("/turn", json=body).status_code == 404  # So its shape is right.
    admin = {"Authorization": f"Bearer {ADMIN_KEY}"}
    for body in examples("/interactions"):
        ok(demo.http.post("/interactions", json=body, headers=admin))
    for body in examples("/items/{item_id}", "put"):
        ok(demo.http.put("/items/example", json=body, headers=admin))


def test_schemathesis_finds_no_server_error_and_no_breach(demo, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{demo.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {ADMIN_KEY}", "--checks", ",".join(CHECKS)]
    command += ["--seed", "1", "--max-examples", os.environ.get("SCHEMATHESIS_EXAMPLES", "10")]
    command += ["--generation-database", "none", "--suppress-health-check", "all"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert '"level":"error"' not in demo.log()
