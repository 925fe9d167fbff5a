"""When the client sends a request again, against a scripted server."""

import asyncio
import time
from email.utils import formatdate

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark.client import remote

TURN = {"session_id": "secret", "turn": 1, "turns_left": 14, "status": "active", "action": None}
UNSENT, LOST = httpx.ConnectError("refused"), httpx.ReadTimeout("")
CALLS = {
    "turn": lambda client: client.turn("secret", 1, earmark.Plain(type="yes")),
    "start": lambda client: client.start(),
    "interactions": lambda client: client.add_interactions([{"user_id": "1", "item_id": "2"}]),
}


class Script:
    """Gives each outcome in turn and then success, and notes the pauses in place of sleeping."""

    def __init__(self, *outcomes):
        self.outcomes, self.requests, self.pauses = list(outcomes), [], []

    def handle(self, request):
        self.requests.append(request)
        outcome = self.outcomes.pop(0) if self.outcomes else httpx.Response(200, json=TURN)
        if isinstance(outcome, Exception):
            raise outcome
        return httpx.Response(outcome) if isinstance(outcome, int) else outcome

    def run(self, call, kind=earmark.Client, **options):
        async def pause(seconds):
            self.pauses.append(seconds)

        client = kind("http://127.0.0.1/v1", transport=httpx.MockTransport(self.handle), **options)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(remote.time, "sleep", self.pauses.append)
            patch.setattr(remote.asyncio, "sleep", pause)
            return call(client) if kind is earmark.Client else asyncio.run(call(client))


@pytest.mark.parametrize("kind", [earmark.Client, earmark.AsyncClient])
@pytest.mark.parametrize(
    ("outcome", "resent"),
    [
        (UNSENT, {"turn", "start", "interactions"}),
        (503, {"turn", "start"}),
        (429, {"turn", "start"}),
        (LOST, {"turn"}),
        (502, {"turn"}),
        (500, set()),
        (422, set()),
    ],
)
def test_a_request_is_resent_only_where_that_is_safe(kind, outcome, resent):
    for name, call in CALLS.items():
        script = Script(outcome)
        if name in resent:
            script.run(call, kind)
            assert script.requests[0].content == script.requests[1].content
        else:
            with pytest.raises(earmark.ServiceError):
                script.run(call, kind)
        assert len(script.requests) == 1 + (name in resent)


@given(st.lists(st.sampled_from([UNSENT, LOST, 429, 502, 503, 504]), max_size=8), st.integers(0, 6))
def test_a_turn_succeeds_if_and_only_if_its_retries_outlast_the_failures(failures, retries):
    script = Script(*failures)
    if len(failures) <= retries:
        assert script.run(CALLS["turn"], retries=retries) == TURN
    else:
        with pytest.raises(earmark.UnavailableError):
            script.run(CALLS["turn"], retries=retries)
    assert len(script.requests) == min(len(failures), retries) + 1
    assert all(0.1 <= pause <= 2 for pause in script.pauses)


def busy(retry_after):
    return httpx.Response(503, headers={"Retry-After": retry_after})


def test_retry_after_is_honoured_as_seconds_or_as_a_date(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    script = Script(busy("7"), busy(formatdate(1e9 + 20, usegmt=True)), busy("soon"))
    script.run(CALLS["turn"])
    assert [int(pause) for pause in script.pauses] == [7, 20, 0]


def test_a_long_retry_after_is_reported_at_once():
    script = Script(busy("3600"))
    with pytest.raises(earmark.UnavailableError, match="503"):
        script.run(CALLS["turn"])
    assert script.pauses == []


def test_a_delete_whose_answer_was_lost_is_not_reported_as_missing():
    assert Script(LOST, 404).run(lambda client: client.delete_item("a")) is None
    with pytest.raises(earmark.NotFoundError):
        Script(UNSENT, 404).run(lambda client: client.delete_item("a"))


def test_each_key_goes_only_to_its_own_routes_under_the_address_given():
    script, keys = Script(), {"api_key": "shop\n", "admin_key": "operator"}
    script.run(lambda client: (client.start(), client.reload()), **keys)
    assert [(one.url.path, one.headers["authorization"]) for one in script.requests] == [
        ("/v1/sessions", "Bearer shop"),
        ("/v1/admin/reload", "Bearer operator"),
    ]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (httpx.Response(200, html="<p>Hello"), "did not answer in JSON"),
        (httpx.Response(301, headers={"Location": "/elsewhere"}), "redirects"),
        (
            httpx.Response(500, text="[", headers={"Content-Type": "application/problem+json"}),
            "500",
        ),
    ],
)
def test_an_answer_from_another_kind_of_server_is_one_clear_error(answer, cause):
    with pytest.raises(earmark.ServiceError, match=cause) as caught:
        Script(answer).run(lambda client: client.resume("secret"))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("url", ["localhost:8000", "", "http://", "http://127.0.0.1:99999"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(earmark.InputError, match="not a server's address"):
        earmark.Client(url)


def test_a_bad_key_is_refused_without_being_repeated():
    with pytest.raises(earmark.InputError) as caught:
        earmark.Client(api_key="hunter2\nX: y")
    assert "hunter2" not in str(caught.value)


def test_requests_beyond_the_connections_wait_their_turn_and_no_longer_than_the_timeout():
    async def gathered(timeout):
        sending, released = [], asyncio.Event()

        async def handle(request):
            sending.append(request)
            await released.wait()
            return httpx.Response(200, json=TURN)

        options = {"transport": httpx.MockTransport(handle), "retries": 0, "timeout": timeout}
        client = earmark.AsyncClient(limits=httpx.Limits(max_connections=2), **options)
        calls = [asyncio.create_task(client.start()) for _ in range(5)]
        await asyncio.sleep(0.05)
        assert len(sending) == 2
        released.set()
        outcomes = await asyncio.gather(*calls, client.start(), return_exceptions=True)
        return [isinstance(one, earmark.UnavailableError) for one in outcomes]

    assert asyncio.run(gathered(60)) == [False] * 6
    assert asyncio.run(gathered(0))[:5] == [False, False, True, True, True]
