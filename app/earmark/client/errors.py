"""What can go wrong between a client and a server.

EarmarkError
└── ServiceError
    ├── RefusedError       400, 413, 422: the request does not fit. Also a RequestError.
    ├── AccessError        401, 403: a key is missing or wrong
    ├── NotFoundError      404: no such session or item
    ├── ConflictError      409: that turn already has another reply
    │   └── EndedError     409: the conversation has ended. Also a FinishedError.
    └── UnavailableError   429, 502, 503, 504, or no answer, after any retries
"""

from collections.abc import Mapping
from typing import Any

import httpx

from earmark.errors import EarmarkError, FinishedError, RequestError


class ServiceError(EarmarkError):
    """The server did not do what was asked."""

    def __init__(
        self, message: str, status: int | None = None, problem: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status, or None if there was no answer."""
        self.problem = problem or {}
        """The server's RFC 9457 problem document, if it sent one."""


class RefusedError(ServiceError, RequestError):
    """The request does not fit the catalogue, the action or a limit. Nothing has changed."""


class AccessError(ServiceError):
    """The route needs a key that the client lacks."""


class NotFoundError(ServiceError):
    """The session or the item is unknown, or has expired."""


class ConflictError(ServiceError):
    """Another reply to this turn came first. Resume the conversation to see where it stands."""


class EndedError(ConflictError, FinishedError):
    """The conversation has ended and takes no such reply."""


class UnavailableError(ServiceError):
    """The server is away or overloaded. A reply that raised this is safe to send again."""


_BY_STATUS: dict[int, type[ServiceError]] = {
    **dict.fromkeys((400, 413, 422), RefusedError),
    **dict.fromkeys((401, 403), AccessError),
    404: NotFoundError,
    409: ConflictError,
    **dict.fromkeys((429, 502, 503, 504), UnavailableError),
}


def error_for(response: httpx.Response, server: str) -> ServiceError:
    """The error that an answer stands for. It never quotes a path, which may hold a session id."""
    status, problem = response.status_code, _problem(response)
    kind = _BY_STATUS.get(status, ServiceError)
    if kind is ConflictError and problem.get("type") == "urn:earmark:finished":
        kind = EndedError
    message = f"{server} answered {status} {response.reason_phrase}."
    if response.has_redirect_location:
        message += " Give the client the address that it redirects to."
    return kind(str(problem.get("detail") or message), status, problem)


def _problem(response: httpx.Response) -> dict[str, Any]:
    """The problem document. A proxy in between sends none."""
    if not response.headers.get("content-type", "").startswith("application/problem+json"):
        return {}
    try:
        problem = response.json()
    except ValueError:
        return {}
    return problem if isinstance(problem, dict) else {}
