"""The deployment files: checked by their own tools, and run as plain processes on loopback."""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import httpx
import kubernetes_validate
import psycopg
import pytest
import yaml
from typer.main import get_command

import earmark
from benchmarks.faults import wait_for
from benchmarks.ledger import Ledger, audit
from earmark.api.settings import Settings
from earmark.bundles import read_bundle
from earmark.cli import build
from earmark.client.load import Plan, run_load
from earmark.simulation.conversations import simulate
from earmark.simulation.user import SimulatedUser
from tests.servers import clean_environment, free_port, postgres, require

ROOT = Path(__file__).parent.parent
DOCKERFILE = (ROOT / "Dockerfile").read_text()
MANIFESTS = list(yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text()))
SECRETS = {"POSTGRES_PASSWORD": "p@ss/w:rd", "EARMARK_API_KEY": "a", "EARMARK_ADMIN_KEY": "b"}
KEYS = {"api_key": SECRETS["EARMARK_API_KEY"], "admin_key": SECRETS["EARMARK_ADMIN_KEY"]}
REPLICAS = ("replica-1", "replica-2")


def compose_config(variables):
    program = shutil.which("docker-compose") or shutil.which("docker")
    command = [program, "compose"] if program and program.endswith("docker") else [program]
    works = program and subprocess.run([*command, "version"], capture_output=True).returncode == 0
    require(works, "Docker Compose 2")
    command += ["--env-file", "/dev/null", "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), **variables}
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


def dockerfile_list(instruction):
    return json.loads(re.search(rf"^{instruction}.*? (\[.*\])$", DOCKERFILE, re.MULTILINE)[1])


@contextmanager
def running(command, log, **options):
    with log.open("ab") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def demand_password(cluster, service):
    """What the postgres image does with its variables."""
    user, password = (service["environment"][f"POSTGRES_{key}"] for key in ("USER", "PASSWORD"))
    cluster.execute(f"ALTER ROLE {user} PASSWORD '{password}'")
    cluster.execute(f"CREATE DATABASE {user}")
    (cluster.folder / "data/pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
    cluster.stop()
    cluster.start()
    with pytest.raises(psycopg.OperationalError, match="password"):
        cluster.execute("SELECT 1")


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """Compose's services with their own commands and variables. Only paths and addresses differ."""
    nginx = require(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "nginx")
    services = json.loads(compose_config(SECRETS).stdout)["services"]
    folder = tmp_path_factory.mktemp("stack")
    ports = {name: free_port() for name in (*REPLICAS, "proxy")}

    def container(name, *command):
        """The arguments of Popen for a service of the image."""
        service = services[name]
        places = {one["target"]: one["source"] for one in service["volumes"]}
        places |= {"/data": str(folder), "postgres:5432": f"127.0.0.1:{cluster.port}"}

        def here(text):
            return re.sub("|".join(places), lambda found: places[found[0]], text)

        env = {key: here(value) for key, value in service["environment"].items() if value}
        env = clean_environment({**env, "EARMARK_PORT": ports.get(name, "")})
        program, *words = command or [*dockerfile_list("ENTRYPOINT"), *service["command"]]
        words = [str(Path(sys.executable).with_name(program)), *map(here, words)]
        return {"args": words, "env": env, "cwd": folder}

    def start(name):
        options = container(name)
        return contexts.enter_context(running(options.pop("args"), folder / name, **options))

    def healthy(name):
        check = container(name, *dockerfile_list("HEALTHCHECK"))
        return subprocess.run(**check, capture_output=True).returncode == 0

    with ExitStack() as contexts:
        cluster = contexts.enter_context(postgres())
        demand_password(cluster, services["postgres"])
        assert start("train").wait() == 0, (folder / "train").read_text()
        replicas = {name: start(name) for name in REPLICAS}
        for name, process in replicas.items():
            wait_for(lambda n=name, p=process: listens(ports[n]) or p.poll() is not None, name)
            assert healthy(name), (folder / name).read_text()

        config = Path(services["proxy"]["volumes"][0]["source"]).read_text()
        config = config.replace("/tmp/", f"{folder}/").replace("/dev/stdout", f"{folder}/proxy")
        inner_port = services["proxy"]["ports"][0]["target"]
        config = config.replace(f"listen {inner_port}", f"listen 127.0.0.1:{ports['proxy']}")
        for name in REPLICAS:
            config = config.replace(f"{name}:8000", f"127.0.0.1:{ports[name]}")
        (folder / "nginx.conf").write_text(config)
        command = [nginx, "-c", folder / "nginx.conf", "-e", "stderr"]
        subprocess.run([*command, "-t"], check=True)
        user = "user root;" * (os.geteuid() == 0)  # Its workers must be able to enter the folder.
        contexts.enter_context(running([*command, "-g", f"daemon off; {user}"], folder / "proxy"))
        wait_for(lambda: listens(ports["proxy"]), "the proxy")
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{ports['proxy']}",
            db=f"{cluster.url('earmark')}?password={quote(SECRETS['POSTGRES_PASSWORD'])}",
            folder=folder,
            ports=ports,
            replicas=replicas,
            healthy=healthy,
            start=start,
        )


def test_the_proxy_passes_on_what_it_should_and_logs_no_secret(stack):
    with earmark.Client(stack.url, **KEYS) as client:
        conversation = client.start(text="no pork", learn=False)
        assert client.resume(conversation.session_id).latest == conversation.latest
        with pytest.raises(earmark.NotFoundError, match="a//b"):
            client.item("a//b")
    with httpx.Client(base_url=stack.url) as http:
        assert http.post("/sessions").status_code == 401
        assert http.get("/metrics").status_code == 404
        request_id = http.get("/attributes").headers["x-request-id"]
    wait_for(lambda: request_id in (stack.folder / "proxy").read_text(), "the proxy's log")
    log = (stack.folder / "proxy").read_text()
    assert "/sessions" in {json.loads(line)["route"] for line in log.splitlines()}
    assert conversation.session_id not in log


def test_the_job_run_again_learns_from_the_database_and_reaches_both_replicas(stack):
    with earmark.Client(stack.url, **KEYS) as client:
        client.put_item("house-curry", "House curry", {"cuisine": ["Thai"]})
    assert stack.start("train").wait() == 0, (stack.folder / "train").read_text()
    bundle = read_bundle(stack.folder / "models/default")
    assert "house-curry" in bundle.catalog.items
    for name in REPLICAS:
        with earmark.Client(f"http://127.0.0.1:{stack.ports[name]}") as replica:
            wait_for(lambda r=replica: r.ready()["models"] == {"default": bundle.hash}, name)


def test_the_stack_serves_as_one_process_would_until_its_last_replica_dies(stack):
    bundle = read_bundle(stack.folder / "models/default")

    def people():
        return (SimulatedUser(bundle.catalog, None, row, str(row)) for row in range(100))

    class Saboteur(Ledger):
        def answered(self, conversation, reply):
            super().answered(conversation, reply)
            if len(self.sessions) == 100:  # No opening is under way now, but replies are.
                stack.replicas["replica-1"].kill()

    ledger = Saboteur()
    plan = Plan(stack.url, users=20, api_key=SECRETS["EARMARK_API_KEY"], opening={"learn": True})
    asyncio.run(run_load(plan, people(), ledger))
    assert not ledger.errors
    assert sorted(ledger.results, key=repr) == sorted(simulate(bundle.engine(), people()), key=repr)
    assert not any(audit(ledger, stack.db)[0].values())
    log = (stack.folder / "proxy").read_text()
    assert all(f'"127.0.0.1:{stack.ports[name]}"' in log for name in REPLICAS)
    assert not stack.healthy("replica-1")

    stack.replicas["replica-2"].kill()
    stack.replicas["replica-2"].wait()
    client = earmark.Client(stack.url, retries=0)
    with client, pytest.raises(earmark.UnavailableError, match="No replica answered"):
        client.session("a-secret-id")
    assert "a-secret-id" not in (stack.folder / "proxy").read_text()


@pytest.mark.parametrize("missing", ["POSTGRES_PASSWORD", "EARMARK_API_KEY"])
def test_compose_has_no_default_secret(missing):
    done = compose_config({**SECRETS, missing: ""})
    assert done.returncode
    assert missing in done.stderr


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda manifest: manifest["kind"])
def test_the_kubernetes_manifest_fits_the_schema_and_the_command_line(manifest):
    kubernetes_validate.validate(manifest, "1.33", strict=True)
    for container in manifest["spec"].get("template", {}).get("spec", {}).get("containers", []):
        name, *flags = container["args"]
        get_command(build()).commands[name].make_context(name, flags)


@pytest.mark.parametrize("name", ["Dockerfile", "docker-compose.yml", "deploy/kubernetes.yaml"])
def test_every_variable_is_a_setting(name):
    variables = set(re.findall(r"EARMARK_(\w+)", (ROOT / name).read_text()))
    assert variables
    assert {variable.lower() for variable in variables} <= Settings.model_fields.keys()


def test_the_image_is_built_from_what_the_build_context_holds():
    allowed = re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.MULTILINE)
    assert sorted(" ".join(copies).split()) == sorted(allowed)
    assert all((ROOT / name).exists() for name in allowed)
