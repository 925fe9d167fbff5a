"""The OpenAPI document: FastAPI's own, with the request bodies, problems and keys."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from earmark.api.admin import InteractionsBody, ItemBody, ItemChange
from earmark.api.problems import MEDIA_TYPE, ProblemDocument
from earmark.api.turns import TurnRequest
from earmark.dialogue.requests import Opening

_BODIES = (Opening, TurnRequest, ItemBody, ItemChange, InteractionsBody, ProblemDocument)
_REFUSALS = {
    "401": "The key is missing or wrong.",
    "403": "The route is closed, or closed to this origin.",
    "404": "There is no such session or item.",
    "409": "The turn has had another reply or is yet to come, or the conversation has ended.",
    "413": "The body is too large.",
    "422": "The request does not fit. Nothing has changed.",
    "503": "The server is overloaded or its database is not available. See Retry-After.",
}
_KEYS = {
    "ApiKey": {"type": "http", "scheme": "bearer", "description": "EARMARK_API_KEY, if it is set."},
    "AdminKey": {"type": "http", "scheme": "bearer", "description": "EARMARK_ADMIN_KEY."},
}


def describe(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title=app.title, version=app.version, description=app.description, routes=app.routes
    )
    _, bodies = TypeAdapter.json_schemas(
        [(kind, "validation", TypeAdapter(kind)) for kind in _BODIES],
        ref_template="#/components/schemas/{model}",
    )
    schemas = document["components"]["schemas"] | bodies["$defs"]
    used = {name: one for name, one in schemas.items() if not name.endswith("ValidationError")}
    document["components"] = {"schemas": used, "securitySchemes": _KEYS}

    problem = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDocument"}}}
    for path in document["paths"].values():
        for operation in path.values():
            responses = operation["responses"]
            for status in sorted(_REFUSALS.keys() & {*responses, "503"}):
                responses[status] = {"description": _REFUSALS[status], "content": problem}
            if "Admin" in operation.get("tags", ()):
                operation["security"] = [{"AdminKey": []}]
            elif "401" in responses:
                operation["security"] = [{"ApiKey": []}, {}]
    return document
