"""`earmark load` against a real server, and its transport against a scripted one."""

import asyncio
import json
import sqlite3
from contextlib import closing

import httpx
import pytest
from typer.testing import CliRunner

from earmark import AccessError, RequestError
from earmark.cli import build
from earmark.client import load as loading
from earmark.client.wire import OneConnection
from tests.servers import serving


@pytest.fixture(scope="module")
def server(shop_model):
    with serving("--model", f"a={shop_model}", env={"EARMARK_API_KEY": "k"}) as server:
        yield server


@pytest.fixture
def load(server, shop_dir):
    def run(*flags, key="k", items=shop_dir / "items.csv"):
        files = ["--items", items, "--test", shop_dir / "test.csv"]
        return earmark("load", "--url", server.url, *files, *flags, key=key)

    return run


def earmark(*words, key=None):
    return CliRunner().invoke(build(), list(map(str, words)), env={"EARMARK_API_KEY": key})


def figures_of(result, code=0):
    assert result.exit_code == code, result.exception
    return json.loads(result.stdout)


def stored_likings(server):
    with closing(sqlite3.connect(server.db.removeprefix("sqlite:///"))) as connection:
        return connection.execute("SELECT count(*) FROM interactions").fetchone()[0]


@pytest.mark.parametrize(
    "flags",
    [(), ("--conversations", 60, "--noise", 0.1, "--skip", 0.2, "--max-options", 3, "--seed", 4)],
)
def test_its_figures_are_those_of_evaluate(load, shop_model, shop_dir, flags):
    test = shop_dir / "test.csv"
    local = figures_of(earmark("evaluate", "--model", shop_model, "--test", test, "--json", *flags))
    remote = figures_of(load("--users", 8, "--model", "a", "--json", *flags))
    for name in ("conversations", "sr15", "at", "hdcg", "questions"):
        assert remote[name] == pytest.approx(local[name], abs=1e-12)
    assert (remote["errors"], remote["unfinished"]) == (0, 0)
    assert remote["turns_per_second"] == remote["turns"] / remote["seconds"]
    assert 0 < remote["p50_ms"] <= remote["p95_ms"] <= remote["p99_ms"] <= remote["max_ms"]


def test_more_conversations_than_rows_take_several_passes(shop_job, shop_test_rows):
    total = 2 * len(shop_test_rows) + 5
    people = list(loading.crowd(shop_job.catalog, shop_test_rows, total, loading.Temper()))
    assert len(people) == total


def test_the_time_limit_ends_a_run_and_open_conversations_are_left_out(load):
    figures = figures_of(load("--users", 3, "--rate", 0.01, "--duration", 2, "--json"))
    assert (figures["turns"], figures["unfinished"], figures["sr15"]) == (1, 3, None)


def test_errors_are_counted_with_their_cause(load, shop_dir, tmp_path):
    header, rows = (shop_dir / "items.csv").read_text().split("\n", 1)
    renamed = ",".join(name + "x" * (at > 1) for at, name in enumerate(header.split(",")))
    (tmp_path / "other.csv").write_text(f"{renamed}\n{rows}")
    result = load("--conversations", 7, items=tmp_path / "other.csv")
    assert result.exit_code == 1
    assert "Errors: 7" in result.stdout
    assert "422: Unknown attribute" in result.stdout


def test_a_wrong_key_or_model_stops_it_before_it_begins(load):
    assert isinstance(load(key="wrong").exception, AccessError)
    assert isinstance(load("--model", "b").exception, RequestError)


@pytest.mark.parametrize("flags", [("--duration", "inf"), ("--duration", "nan")])
def test_a_run_cannot_be_unbounded(load, flags):
    assert load(*flags).exit_code == 2


def test_only_learn_adds_to_histories(shop_model, shop_dir):
    files = ["--items", shop_dir / "items.csv", "--test", shop_dir / "test.csv"]
    with serving("--model", shop_model) as server:
        command = ["load", "--url", server.url, *files, "--conversations", 10]
        assert "SR@15" in earmark(*command).stdout
        assert stored_likings(server) == 0
        figures = figures_of(earmark(*command, "--learn", "--json"))
        assert stored_likings(server) == round(10 * figures["sr15"]) > 0


@pytest.mark.parametrize(
    ("rate", "latencies"), [(None, [3.5, 0, 0, 0, 0]), (2, [3.5, 2.5, 1.5, 0.5, 0])]
)
def test_at_a_fixed_rate_a_stall_counts_in_each_request_that_it_held_up(
    monkeypatch, rate, latencies
):
    now = [0.0]

    async def sleep(seconds):
        now[0] += seconds

    async def five_requests(clock):
        for seconds in (3.5, 0, 0, 0, 0):
            await clock.timed(lambda seconds=seconds: sleep(seconds))

    monkeypatch.setattr(loading, "perf_counter", lambda: now[0])
    monkeypatch.setattr(loading.asyncio, "sleep", sleep)
    tally = loading.Tally()
    asyncio.run(five_requests(loading._Clock(loading.Plan("", 2, rate), 0.0, 0, tally)))
    assert list(tally.latencies) == latencies


def test_the_transport_keeps_its_connection_until_it_is_spoilt():
    ok = b"HTTP/1.1 200 OK\r\n"
    answers = [
        ok + b"Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n",
        ok + b"Content-Length: 1\r\nConnection: close\r\n\r\nc",
        b"not HTTP",
        ok + b"Content-Length: 9\r\n\r\nstalls",
        ok + b"Content-Length: 1\r\n\r\nd",
    ]
    connections, heard = [], []

    async def answer(reader, writer):
        connections.append(writer)
        with closing(writer):
            while await reader.read(4096):
                writer.write(answers.pop(0))

    async def converse():
        async with await asyncio.start_server(answer, "127.0.0.1", 0) as listener:
            url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
            async with httpx.AsyncClient(transport=OneConnection(None, 2)) as client:
                while answers:
                    try:
                        heard.append((await client.get(url)).text)
                    except httpx.TransportError as error:
                        heard.append(type(error))

    asyncio.run(converse())
    assert heard == ["ab", "c", httpx.ReadError, httpx.ReadTimeout, "d"]
    assert len(connections) == 4
