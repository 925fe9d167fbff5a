"""Errors as RFC 9457 problem documents."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any, NotRequired

import orjson
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from typing_extensions import TypedDict

from earmark.errors import BundleError, FinishedError, RequestError
from earmark.store.database import UnavailableError

MEDIA_TYPE = "application/problem+json"
MOST_ERRORS = 10
FINISHED = "urn:earmark:finished"
"""The `type` of the 409 for a conversation that has ended."""
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}

logger = logging.getLogger(__name__)


class FieldError(TypedDict):
    field: str
    detail: str


class ProblemDocument(TypedDict):
    """An error, as RFC 9457 lays it out. `detail` names the cause."""

    type: str
    title: str
    status: int
    detail: str
    errors: NotRequired[list[FieldError]]
    turn: NotRequired[int]


class Problem(Exception):
    """A refusal. `members` are added to the document."""

    def __init__(self, status: int, detail: str, **members: Any) -> None:
        super().__init__(detail)
        self.status, self.detail, self.members = status, detail, members

    def response(self, headers: Mapping[str, str] | None = None) -> Response:
        document = {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": self.detail,
            **self.members,
        }
        headers = {**_HEADERS.get(self.status, {}), **(headers or {})}
        return Response(orjson.dumps(document), self.status, headers, MEDIA_TYPE)


def invalid(errors: Sequence[Mapping[str, Any]]) -> Problem:
    """Pydantic's errors as one problem, which repeats no long input."""
    fields = [
        {
            "field": ".".join(str(part)[:80] for part in error["loc"]) or "body",
            "detail": error["msg"].removeprefix("Value error, ")[:300],
        }
        for error in errors[:MOST_ERRORS]
    ]
    detail = "; ".join(f"{one['field']}: {one['detail']}" for one in fields)
    return Problem(422, f"{detail}.", errors=fields)


def explain(error: Exception, request_id: str) -> Response:
    """The answer to a request that raised."""
    match error:
        case Problem():
            return error.response()
        case RequestError():
            return Problem(422, str(error)).response()
        case FinishedError():
            return Problem(409, str(error), type=FINISHED).response()
        case RequestValidationError():
            return invalid(error.errors()).response()
        case HTTPException():
            detail = {
                404: "There is no such route. /docs lists them.",
                405: "This route does not take that method. /docs lists the routes.",
            }.get(error.status_code, error.detail)
            return Problem(error.status_code, detail).response(error.headers)
        case UnavailableError() | BundleError():
            # The cause names hosts and folders, so it is for the log alone.
            logger.error("%s", error, extra={"request_id": request_id})
            part = "conversation's bundle" if isinstance(error, BundleError) else "database"
            return Problem(503, f"The {part} is not available. Try again shortly.").response()
    logger.error("A request failed.", exc_info=error, extra={"request_id": request_id})
    return Problem(500, f"The server failed. Its log has the cause under {request_id}.").response()
