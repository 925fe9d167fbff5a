"""Reading and writing JSON bodies, and describing them in OpenAPI."""

import asyncio
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from earmark.api.problems import Problem, invalid

MAX_BODY_BYTES = 1 << 20
BODY_SECONDS = 30
"""Without this, clients that vanish in mid-request would fill the server's places for good."""

Body = TypeVar("Body", bound=BaseModel)


async def read_body(request: Request, kind: type[Body]) -> Body:
    """The body, with no value converted to another type. An empty one counts as `{}`."""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            content = await _receive(request)
    except TimeoutError:
        raise Problem(408, f"The body did not arrive within {BODY_SECONDS} s.") from None
    try:
        return kind.model_validate_json(content or b"{}", strict=True)
    except ValidationError as error:
        raise invalid(error.errors(include_url=False, include_input=False)) from None


def too_large() -> Problem:
    return Problem(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")


def json_response(content: bytes, status: int = 200) -> Response:
    return Response(content, status, {"Cache-Control": "no-store"}, "application/json")


def takes(
    kind: type[BaseModel], examples: dict[str, Any], *, required: bool = True
) -> dict[str, Any]:
    """The `openapi_extra` of a route that calls `read_body`."""
    content = {
        "schema": {"$ref": f"#/components/schemas/{kind.__name__}"},
        "examples": {name: {"value": value} for name, value in examples.items()},
    }
    return {"requestBody": {"required": required, "content": {"application/json": content}}}


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route, which `openapi.describe` fills in."""
    return {status: {} for status in statuses}


async def _receive(request: Request) -> bytearray:
    content, more = bytearray(), True
    while more:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        content += message.get("body", b"")
        more = message.get("more_body", False)
        if len(content) > MAX_BODY_BYTES:
            raise too_large()
    return content
