"""Around every route: request ids, limits, cross-origin headers, errors, logs and timings."""

import itertools
import re
import secrets
import time

from fastapi import FastAPI
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from earmark.api import metrics, turns
from earmark.api.access import is_listed
from earmark.api.bodies import MAX_BODY_BYTES, too_large
from earmark.api.logs import AccessLog
from earmark.api.problems import Problem, explain
from earmark.api.settings import Settings

_BUSIEST = {"/turn": turns.take_turn, "/sessions": turns.open_session}
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
_REQUEST_ID = re.compile(rb"[\w.:-]{1,100}")
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, X-Request-Id",
    "Access-Control-Max-Age": "7200",
}


class Gate:
    def __init__(self, app: FastAPI, settings: Settings, log: AccessLog) -> None:
        self.app = app
        self._settings = settings
        self._log = log
        self._in_flight = 0
        self._ids = map(f"{secrets.token_hex(6)}-%x".__mod__, itertools.count(1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status = time.perf_counter(), 0
        headers = dict(scope["headers"])
        request_id = self._request_id(headers.get(b"x-request-id"))
        added = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
        origin = headers.get(b"origin", b"")
        shared = origin and self._shares(scope["path"], origin.decode("latin-1"))
        if shared:
            added += [
                (b"access-control-allow-origin", origin),
                (b"access-control-expose-headers", b"Retry-After, X-Request-Id"),
                (b"vary", b"Origin"),
            ]

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        self._in_flight += 1
        try:
            if shared and scope["method"] == "OPTIONS":
                await Response(status_code=204, headers=_PREFLIGHT)(scope, receive, answer)
            else:
                await self._route(scope, receive, answer, int(headers.get(b"content-length", 0)))
        except ClientDisconnect:
            status = 499
        except Exception as error:
            if status:
                raise
            response = explain(error, request_id)
            # Its frames form a cycle, which would keep a replaced engine until a collection.
            error.__traceback__ = None
            await response(scope, receive, answer)
        finally:
            self._in_flight -= 1
            self._record(scope, request_id, status, time.perf_counter() - began)

    async def _route(self, scope: Scope, receive: Receive, send: Send, size: int) -> None:
        if self._in_flight > self._settings.max_in_flight and scope["path"] not in _PROBES:
            raise Problem(503, "The server is overloaded. Try again shortly.")
        if size > MAX_BODY_BYTES:
            raise too_large()
        if scope["method"] == "POST" and (endpoint := _BUSIEST.get(scope["path"])):
            # These need nothing from FastAPI, which costs half as much as a turn.
            scope["app"] = self.app
            response = await endpoint(Request(scope, receive))
            await response(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    def _request_id(self, given: bytes | None) -> str:
        return given.decode() if given and _REQUEST_ID.fullmatch(given) else next(self._ids)

    def _shares(self, path: str, origin: str) -> bool:
        """Whether a page of that origin may read the answer."""
        if path == "/turn" or path.startswith("/sessions/"):
            return True  # Whoever holds a session's id may continue it.
        return path in ("/sessions", "/attributes", "/welcome") and is_listed(
            origin, self._settings
        )

    def _record(self, scope: Scope, request_id: str, status: int, seconds: float) -> None:
        # The route's pattern, never the path, which may hold a session's or a user's id.
        route = (
            scope["path"]
            if scope["path"] in _BUSIEST
            else getattr(scope.get("route"), "path", "other")
        )
        method = scope["method"] if scope["method"] in _METHODS else "other"
        metrics.requests(method, route, status).observe(seconds)
        if self._settings.access_log and (route not in _PROBES or status != 200):
            fields = {"request_id": request_id, "method": method, "route": route, "status": status}
            self._log.add({**fields, "ms": round(seconds * 1000, 2)})
