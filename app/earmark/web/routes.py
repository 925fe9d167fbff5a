"""The pages and their files."""

import asyncio
import mimetypes
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from earmark.api.access import check_opening
from earmark.api.bodies import read_body
from earmark.dialogue.requests import Opening
from earmark.web import dashboard
from earmark.web.welcome import starters

_HERE = Path(__file__).parent

# Trusted Types make the browser refuse any string as markup. Pictures come from the catalogue.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' https: http: data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",
    # Always revalidated, so that the modules in one page are of one version.
    "Cache-Control": "no-cache",
    # The widget loads its modules from a shop's page. They hold no data.
    "Access-Control-Allow-Origin": "*",
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


_files = _Files(directory=_HERE / "static")
router = APIRouter(include_in_schema=False)


def mount(app: FastAPI) -> None:
    """Add `/`, `/widget.js`, `/admin` and all that they need."""
    # Windows may have another type on record, and browsers refuse a module that is sent as one.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(router)
    app.include_router(dashboard.router)
    app.mount("/static", _files)


@router.api_route("/", methods=["GET", "HEAD"])
async def chat_page(request: Request) -> Response:
    return await _files.get_response("chat.html", request.scope)


@router.api_route("/admin", methods=["GET", "HEAD"])
async def dashboard_page(request: Request) -> Response:
    """It holds no data: that comes from `/admin/api`, with the key."""
    return await _files.get_response("dashboard.html", request.scope)


@router.get("/admin/")
async def to_dashboard_page() -> Response:
    """The page's addresses are relative, so it has only one of its own."""
    return Response(status_code=308, headers={"Location": "../admin"})


@router.api_route("/widget.js", methods=["GET", "HEAD"])
async def widget(request: Request) -> Response:
    return await _files.get_response("widget.js", request.scope)


@router.post("/welcome")
async def welcome(request: Request) -> dict[str, Any]:
    """What the chat shows before it opens a session with this body. Nothing is stored.

    With no model named, one is drawn by the split, and the chat opens its session with that one.
    """
    opening = await read_body(request, Opening)
    check_opening(request, opening.user_id)
    models = request.app.state.models
    model = opening.model or models.assign(opening.user_id)
    engine = await models.engine(model)
    ids = await asyncio.to_thread(starters, engine.catalog, opening)
    return {
        **engine.wording.welcome(),
        "model": model,
        "starters": [{"id": key, "label": engine.wording.label(key)} for key in ids],
    }
