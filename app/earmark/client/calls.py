"""One request and its retries, as a plan without I/O that both clients carry out."""

import random
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Generic, Literal, TypeVar

import httpx
import orjson

from earmark.client.errors import ServiceError, UnavailableError, error_for

T = TypeVar("T")

FIRST_PAUSE = 0.2
LONGEST_PAUSE = 2.0
LONGEST_RETRY_AFTER = 30.0
"""A server that asks for a longer wait gets no retry: the caller hears of it at once."""

Outcome = httpx.Response | httpx.RequestError
Repeat = Literal["always", "if refused", "if unsent"]
"""When a request may be sent again.

"always": a second copy changes nothing. "if refused": it never left, or the server turned it away
with 429 or 503. "if unsent": it never left; even a 503 can follow a commit whose outcome was lost.
"""

_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


def _as_it_is(body: Any) -> Any:
    return body


@dataclass(frozen=True, slots=True)
class Call(Generic[T]):
    """A request, and what to make of the JSON that answers it."""

    method: str
    path: str
    body: Any = None
    query: dict[str, Any] | None = None
    admin: bool = False
    repeat: Repeat = "always"
    result: Callable[[Any], T] = _as_it_is


def attempts(call: Call[T], retries: int, server: str) -> Generator[float, Outcome, T]:
    """Yield the seconds to wait before each attempt, take its outcome, and return the result."""
    pause, may_have_landed, attempt = 0.0, False, 0
    while True:
        outcome = yield pause
        if isinstance(outcome, httpx.Response):
            if outcome.is_success:
                return call.result(_body(outcome, server))
            if call.method == "DELETE" and outcome.status_code == 404 and may_have_landed:
                return call.result(None)
            error, asked = error_for(outcome, server), _retry_after(outcome)
        else:
            cause = str(outcome) or type(outcome).__name__
            error, asked = UnavailableError(f"No answer from {server}: {cause.rstrip('.')}."), 0.0
            error.__cause__ = outcome

        unsent = isinstance(outcome, _UNSENT)
        safe = (
            unsent
            or call.repeat == "always"
            or (call.repeat == "if refused" and error.status in (429, 503))
        )
        worthwhile = isinstance(error, UnavailableError) and asked <= LONGEST_RETRY_AFTER
        if not (safe and worthwhile and attempt < retries):
            raise error
        may_have_landed |= not unsent
        # The random share keeps clients that failed together from returning together.
        pause = asked + random.uniform(0.5, 1) * min(
            FIRST_PAUSE * 2 ** min(attempt, 8), LONGEST_PAUSE
        )
        attempt += 1


def _body(response: httpx.Response, server: str) -> Any:
    if response.status_code == 204:
        return None
    try:
        return orjson.loads(response.content)
    except orjson.JSONDecodeError:
        raise ServiceError(
            f"{server} did not answer in JSON. Is it the address of an Earmark server?",
            response.status_code,
        ) from None


def _retry_after(response: httpx.Response) -> float:
    """The seconds that the header asks for, as a number or as a date."""
    value = response.headers.get("retry-after", "")
    if value.isdecimal():
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0.0
