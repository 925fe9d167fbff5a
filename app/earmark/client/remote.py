"""The HTTP clients. They differ only in how they wait."""

import asyncio
import re
import sys
import time
from collections.abc import Coroutine
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar, Unpack

import httpx
import orjson

from earmark.client.calls import Call, Outcome, attempts
from earmark.client.conversation import BaseConversation, Conversation, OpeningFields
from earmark.client.routes import Routes, resume_call, start_call
from earmark.dialogue.actions import Insight, Said, Turn
from earmark.dialogue.requests import Opening, Reply
from earmark.errors import InputError, RequestError

T = TypeVar("T")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)

_LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20)
"""The default of httpx."""


class _Connection(Routes, Generic[Http]):
    _kind: type[Http]

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        admin_key: str | None = None,
        timeout: float = 10.0,
        retries: int = 5,
        **httpx_options: Any,
    ) -> None:
        """`timeout` is in seconds per attempt. Other keywords, such as `verify`, go to httpx."""
        address = _address(url)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._retries = retries
        self._headers = {
            False: _headers(api_key or admin_key),
            True: _headers(admin_key or api_key),
        }
        self._limits: httpx.Limits = httpx_options.setdefault("limits", _LIMITS)
        self._http: Http = self._kind(timeout=timeout, **httpx_options)
        self._root = str(address).rstrip("/")
        # Parsing a URL is a large part of a request's cost, so the busy ones are parsed once.
        self._busy = {path: httpx.URL(self._root + path) for path in ("/turn", "/sessions")}

    def _request(self, call: Call[Any]) -> httpx.Request:
        try:
            content = (
                None
                if call.body is None
                else orjson.dumps(call.body, option=orjson.OPT_SERIALIZE_NUMPY)
            )
        except TypeError as error:
            raise RequestError(f"The request cannot be written as JSON: {error}.") from None
        return self._http.build_request(
            call.method,
            self._busy.get(call.path) or self._root + call.path,
            content=content,
            params=call.query,
            headers=self._headers[call.admin],
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.url}>"


class Client(_Connection[httpx.Client]):
    """An Earmark server. Threads may share one client, though not one conversation."""

    _kind = httpx.Client

    def start(
        self, opening: Opening | None = None, /, **fields: Unpack[OpeningFields]
    ) -> "RemoteConversation":
        """Open a conversation. The keywords are the fields of `POST /sessions`."""
        return self._make(start_call(opening, fields, partial(RemoteConversation, self)))

    def resume(self, session_id: str) -> "RemoteConversation":
        """Take up a conversation at its latest turn."""
        return self._make(resume_call(session_id, partial(RemoteConversation, self)))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _make(self, call: Call[T]) -> T:
        request, plan = self._request(call), attempts(call, self._retries, self.url)
        outcome: Outcome
        next(plan)
        while True:
            try:
                outcome = self._http.send(request)
            except httpx.RequestError as error:
                outcome = error
            try:
                time.sleep(plan.send(outcome))
            except StopIteration as finished:
                result: T = finished.value
                return result


class AsyncClient(_Connection[httpx.AsyncClient]):
    """`Client` for asyncio: the same methods, awaited."""

    _kind = httpx.AsyncClient

    async def start(
        self, opening: Opening | None = None, /, **fields: Unpack[OpeningFields]
    ) -> "AsyncConversation":
        """Open a conversation. The keywords are the fields of `POST /sessions`."""
        return await self._make(start_call(opening, fields, partial(AsyncConversation, self)))

    async def resume(self, session_id: str) -> "AsyncConversation":
        """Take up a conversation at its latest turn."""
        return await self._make(resume_call(session_id, partial(AsyncConversation, self)))

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _make(self, call: Call[T]) -> T:
        request, plan = self._request(call), attempts(call, self._retries, self.url)
        outcome: Outcome
        next(plan)
        while True:
            try:
                outcome = await self._send(request)
            except httpx.RequestError as error:
                outcome = error
            try:
                await asyncio.sleep(plan.send(outcome))
            except StopIteration as finished:
                result: T = finished.value
                return result

    async def _send(self, request: httpx.Request) -> httpx.Response:
        """Wait for a connection here: httpx would walk its whole queue for every request."""
        try:
            async with asyncio.timeout(self._http.timeout.pool):
                await self._places.acquire()
        except TimeoutError:
            raise httpx.PoolTimeout("Every connection is in use", request=request) from None
        try:
            return await self._http.send(request)
        finally:
            self._places.release()

    @cached_property
    def _places(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(self._limits.max_connections or sys.maxsize)


class RemoteConversation(Conversation):
    """A conversation that a server holds. Whoever knows `session_id` can continue it."""

    def __init__(self, client: Client, turn: Turn) -> None:
        self._client, self.session_id, self.latest = client, turn["session_id"], turn

    def reply(self, reply: Reply) -> Said:
        self.latest = self._client.turn(self.session_id, self.turn, reply)
        return self.latest

    def insight(self) -> Insight:
        return self._client.insight(self.session_id)


class AsyncConversation(BaseConversation[Coroutine[Any, Any, Said]]):
    """A `RemoteConversation` whose replies are awaited."""

    def __init__(self, client: AsyncClient, turn: Turn) -> None:
        self._client, self.session_id, self.latest = client, turn["session_id"], turn

    async def reply(self, reply: Reply) -> Said:
        self.latest = await self._client.turn(self.session_id, self.turn, reply)
        return self.latest

    async def insight(self) -> Insight:
        """What the system is thinking at this turn."""
        return await self._client.insight(self.session_id)


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise InputError(f"{url!r} is not a server's address, such as http://127.0.0.1:8000.")
    return address.copy_with(query=None, fragment=None)


def _headers(key: str | None) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if key and (key := key.strip()):
        # Checked here, because httpx would quote the key in its own error.
        if not re.fullmatch(r"[ -~]+", key):
            raise InputError("A key may hold only printable ASCII characters.")
        headers["Authorization"] = f"Bearer {key}"
    return headers
