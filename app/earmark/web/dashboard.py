"""The JSON behind the dashboard. It names a conversation by its key, which cannot continue it."""

import asyncio
import time
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response

from earmark.api.access import require_admin
from earmark.api.problems import Problem
from earmark.catalog.catalog import Catalog
from earmark.catalog.twins import find_twins
from earmark.dialogue.requests import Id, Opening
from earmark.store import reports
from earmark.store.sessions import load_session
from earmark.web import figures

TABLE_ROWS = 10
TEXT_ROWS = 20
CONVERSATIONS_A_PAGE = 50
GROUPS_A_PAGE = 20
ITEMS_A_GROUP = 500
_DAY = 24 * 60 * 60

OptionalId = Annotated[Id | None, Query()]


async def _private(response: Response) -> None:
    response.headers["Cache-Control"] = "no-store"


async def _scope(
    days: Annotated[float | None, Query(gt=0, le=100_000)] = None, model: OptionalId = None
) -> reports.Scope:
    now = time.time()
    return reports.Scope(now, None if days is None else now - days * _DAY, model)


Scope = Annotated[reports.Scope, Depends(_scope)]

router = APIRouter(
    prefix="/admin/api",
    dependencies=[Depends(require_admin), Depends(_private)],
    include_in_schema=False,
)


@router.get("/models")
async def list_models(request: Request) -> dict[str, Any]:
    return {"models": request.app.state.models.names}


@router.get("/overview")
async def read_overview(request: Request, scope: Scope) -> dict[str, Any]:
    read = request.app.state.database.read
    endings, exits, skips, unread = await asyncio.gather(
        read(reports.endings, scope),
        read(reports.exits, scope, TABLE_ROWS),
        read(reports.skips, scope, TABLE_ROWS),
        read(reports.unread, scope, TEXT_ROWS),
    )
    return {
        **await asyncio.to_thread(figures.overview, endings, request.app.state.models.names),
        "exits": exits,
        "skips": skips,
        "unread": unread,
        "latest_texts": reports.LATEST_TEXTS,
        "idle_minutes": reports.IDLE_SECONDS // 60,
    }


@router.get("/conversations")
async def list_conversations(
    request: Request,
    scope: Scope,
    outcome: reports.Outcome | None = None,
    before: OptionalId = None,
) -> dict[str, Any]:
    read = request.app.state.database.read
    rows = await read(reports.conversations, scope, outcome, before, CONVERSATIONS_A_PAGE + 1)
    page = rows[:CONVERSATIONS_A_PAGE]
    return {"conversations": page, "next": page[-1]["key"] if len(rows) > len(page) else None}


@router.get("/conversations/{key}")
async def read_transcript(request: Request, key: Id) -> dict[str, Any]:
    read = request.app.state.database.read
    summary = await read(reports.conversation, reports.Scope(time.time()), key)
    stored = summary and await read(load_session, key)
    if not stored:
        raise Problem(404, "There is no such conversation. It may have expired or been deleted.")
    log = [{"reply": reply, "said": said} for reply, said in stored.log]
    return {**summary, "opening": stored.opening, "log": log}


@router.get("/catalogue")
async def check_catalogue(
    request: Request, model: OptionalId = None, offset: Annotated[int, Query(ge=0)] = 0
) -> dict[str, Any]:
    catalog = await request.app.state.models.catalog(model)
    return await asyncio.to_thread(_twins_page, catalog, offset)


def _twins_page(catalog: Catalog, offset: int) -> dict[str, Any]:
    twins, list_length = find_twins(catalog), Opening().k
    offset = min(offset, max(len(twins) - 1, 0))
    groups = map(twins.group, range(len(twins))[offset : offset + GROUPS_A_PAGE])
    return {
        "items": len(twins.rows),
        "bare": int(np.count_nonzero(catalog.sizes[twins.rows] == 0)),
        "twins": int(twins.sizes.sum()),
        "oversized": int(np.count_nonzero(twins.sizes > list_length)),
        "list_length": list_length,
        "total": len(twins),
        "offset": offset,
        "limit": GROUPS_A_PAGE,
        "groups": [
            {
                "size": len(rows),
                "attributes": [catalog.attributes.ids[one] for one in catalog.held_by(rows[0])],
                "items": [
                    {"id": catalog.items.ids[row], "name": catalog.names[row]}
                    for row in rows[:ITEMS_A_GROUP]
                ],
            }
            for rows in groups
        ],
    }
