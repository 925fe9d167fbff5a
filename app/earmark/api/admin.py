"""The operator's routes: items, interactions, erasure and reloading."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import Discriminator, Field, RootModel, Tag
from typing_extensions import TypedDict

from earmark.api.access import require_admin
from earmark.api.bodies import read_body, refusals, takes
from earmark.api.editing import Editor, StoredItem, locate, stored_item
from earmark.api.models import Models
from earmark.api.problems import Problem
from earmark.catalog.edits import Delete, Hide, Put
from earmark.dialogue import requests
from earmark.dialogue.requests import MAX_ID_LENGTH, MAX_LIST_LENGTH, Id, Words
from earmark.errors import RequestError
from earmark.store import changes
from earmark.store.database import Database
from earmark.store.users import Liking, add_likings, erase_user

MAX_FACETS = 200
MAX_DETAIL_LENGTH = 20_000
MAX_INTERACTIONS = 2500

router = APIRouter(
    tags=["Admin"], dependencies=[Depends(require_admin)], responses=refusals(401, 403, 422)
)

PathId = Annotated[str, Path(min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00]*$")]
Value = Words | bool | float
Values = Annotated[list[Value], Field(max_length=MAX_LIST_LENGTH)]


class ItemBody(requests.Request):
    """All that is known of an item."""

    name: Id
    attributes: dict[Id, Values] = Field(
        default={}, max_length=MAX_FACETS, description="Per facet, its values. Either may be new."
    )
    details: dict[Id, Annotated[str, Field(max_length=MAX_DETAIL_LENGTH)]] = Field(
        default={}, max_length=MAX_FACETS, description="Such as description, url and image."
    )


class ItemChange(requests.Request):
    hidden: bool


class Interaction(requests.Request):
    """A user's liking for an item."""

    user_id: Id
    item_id: Id
    weight: float = Field(default=1.0, ge=1e-6, le=1e6, description="One is an ordinary liking.")


Rows = Annotated[list[Interaction], Field(min_length=1, max_length=MAX_INTERACTIONS)]


class InteractionList(requests.Request):
    interactions: Rows


def _shape(body: Any) -> str:
    if isinstance(body, list):
        return "list"
    return "batch" if isinstance(body, dict) and "interactions" in body else "interaction"


class InteractionsBody(RootModel[Any]):
    """One interaction, a list of them, or such a list under `interactions`."""

    root: Annotated[
        Annotated[Interaction, Tag("interaction")]
        | Annotated[Rows, Tag("list")]
        | Annotated[InteractionList, Tag("batch")],
        Discriminator(_shape),
    ]

    def rows(self) -> list[Interaction]:
        if isinstance(self.root, InteractionList):
            return self.root.interactions
        return self.root if isinstance(self.root, list) else [self.root]


class Added(TypedDict):
    added: int


class Erased(TypedDict):
    sessions: int
    interactions: int


class Reloaded(TypedDict):
    models: dict[str, str]


_ITEM = {
    "name": "Khao soi",
    "attributes": {"cuisine": ["Thai"], "minutes": [50]},
    "details": {"description": "Egg noodles in a coconut curry broth."},
}
_LIKING = {"user_id": "7", "item_id": "pad-thai"}


def _editor(request: Request) -> Editor:
    editor: Editor = request.app.state.editor
    return editor


@router.get("/items/{item_id:path}", responses=refusals(404))
async def read_item(request: Request, item_id: PathId) -> StoredItem:
    """An item as it is served now."""
    return stored_item(await _editor(request).catalogs(), item_id)


@router.put(
    "/items/{item_id:path}",
    responses={201: {"model": StoredItem, "description": "The item is new."}, **refusals(413)},
    openapi_extra=takes(ItemBody, {"A dish": _ITEM}),
)
async def put_item(request: Request, response: Response, item_id: PathId) -> StoredItem:
    """Add an item, or replace all that is known of it. It can be shown from the next turn on."""
    body = await read_body(request, ItemBody)
    made = await _editor(request).apply(Put(item_id, body.name, body.attributes, body.details))
    response.status_code = 201 if made.is_new else 200
    return made.item


@router.patch(
    "/items/{item_id:path}",
    responses=refusals(404, 413),
    openapi_extra=takes(ItemChange, {"Hide": {"hidden": True}}),
)
async def patch_item(request: Request, item_id: PathId) -> StoredItem:
    """Hide an item or show it again, in open conversations too."""
    body = await read_body(request, ItemChange)
    return (await _editor(request).apply(Hide(item_id, body.hidden))).item


@router.delete("/items/{item_id:path}", status_code=204, responses=refusals(404))
async def delete_item(request: Request, item_id: PathId) -> Response:
    """Remove an item until it is put again."""
    await _editor(request).apply(Delete(item_id))
    return Response(status_code=204)


@router.post(
    "/interactions",
    status_code=201,
    responses=refusals(413),
    openapi_extra=takes(InteractionsBody, {"One": _LIKING, "Several": {"interactions": [_LIKING]}}),
)
async def add_interactions(request: Request) -> Added:
    """Add likings to users' histories: all of them, or none."""
    rows = (await read_body(request, InteractionsBody)).rows()
    catalogs = await _editor(request).catalogs()
    for row in rows:
        if locate(catalogs, row.item_id) is None:
            raise RequestError(f"Unknown item {row.item_id!r}. No interaction was added.")
    database: Database = request.app.state.database
    likings = [Liking(database.user_key(r.user_id), r.user_id, r.item_id, r.weight) for r in rows]
    await database.write(add_likings, likings)
    return {"added": len(likings)}


@router.delete("/users/{user_id:path}")
async def delete_user(request: Request, user_id: PathId) -> Erased:
    """Erase a user's conversations and interactions, and stop using what training knew of them."""
    database: Database = request.app.state.database
    sessions, interactions = await database.write(erase_user, database.user_key(user_id))
    return {"sessions": sessions, "interactions": interactions}


@router.post("/admin/reload")
async def reload_models(request: Request) -> Reloaded:
    """Have every replica load any new bundle now. The answer gives each model's hash."""
    models: Models = request.app.state.models
    if refused := await models.reload():
        raise Problem(422, f"{' '.join(refused)} The old bundle is still being served.")
    await request.app.state.database.write(changes.append, "reload")
    return {"models": models.hashes()}
