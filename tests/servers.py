"""Real servers for tests and benchmarks: `earmark serve` and PostgreSQL, on loopback."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest

START_SECONDS = 180


def require(found, name):
    """Skip for want of a program, or fail where all of them must be installed."""
    if not found:
        stop = pytest.fail if os.environ.get("EARMARK_REQUIRE_SERVICES") == "1" else pytest.skip
        stop(f"needs {name}")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def clean_environment(extra=None):
    """This process's variables without Earmark's settings, and with some added."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("EARMARK_")}
    return kept | {name: str(value) for name, value in (extra or {}).items()}


class Server:
    """An `earmark serve` process. It keeps its port and its database when started again."""

    def __init__(self, folder, flags, db=None, env=None):
        self.folder = folder
        self.db = db or f"sqlite:///{folder / 'earmark.db'}"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.flags, self.env = [str(flag) for flag in flags], env or {}
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)
        self.python, self.process = sys.executable, None

    @property
    def pid(self):
        return self.process.pid

    def launch(self):
        """Start the process without waiting for it."""
        command = [self.python, "-m", "earmark", "serve", *self.flags]
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(
                [*command, "--db", self.db, "--port", str(self.port)],
                cwd=self.folder,
                env=clean_environment(self.env),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait(self):
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.http.get("/healthz").is_success:
                    return
            time.sleep(0.05)
        raise RuntimeError(f"The server did not start:\n{self.log()[-3000:]}")

    def start(self):
        self.launch()
        self.wait()

    def stop(self):
        """Shut down gracefully."""
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        """SIGKILL the server and its workers."""
        if self.process and self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.process.wait()

    def log(self):
        return (self.folder / "server.log").read_text()


@contextmanager
def serving(*flags, db=None, env=None, wait=True):
    """A server with these flags: by default, the demo on a new SQLite file."""
    with tempfile.TemporaryDirectory(prefix="earmark-server-") as folder:
        server = Server(Path(folder), flags, db, {"TMPDIR": folder, **(env or {})})
        try:
            server.launch()
            if wait:
                server.wait()
            yield server
        finally:
            server.kill()
            server.http.close()


class Postgres:
    """A throw-away cluster with PostgreSQL's default settings, so commits are synced."""

    def __init__(self, folder, programs):
        self.folder, self.programs = folder, programs
        self.port = free_port()
        self._names = (f"test_{number}" for number in itertools.count(1))
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(folder, self._user)
        self._run(
            "initdb", "-U", "earmark", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )

    def url(self, database="postgres"):
        return f"postgresql://earmark@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        """The URL of an empty database."""
        name = next(self._names)
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @property
    def pid(self):
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash."""
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, capture_output=True)


def postgres_programs():
    """The folder of PostgreSQL's server programs, or None."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


@contextmanager
def postgres():
    programs = require(postgres_programs(), "PostgreSQL's server programs")
    with tempfile.TemporaryDirectory(prefix="earmark-postgres-") as folder:
        cluster = Postgres(Path(folder), programs)
        cluster.start()
        try:
            yield cluster
        finally:
            with suppress(subprocess.CalledProcessError):  # A test may have left it stopped.
                cluster.stop("immediate")
