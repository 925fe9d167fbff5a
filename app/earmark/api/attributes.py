"""`GET /attributes`: the ids that openings and replies can name."""

import asyncio
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from fastapi import APIRouter, Depends, Query, Request
from typing_extensions import TypedDict

from earmark.api.access import check_browsing
from earmark.api.bodies import refusals
from earmark.arrays import Ints
from earmark.catalog.catalog import Catalog, FacetKind, folded
from earmark.dialogue.actions import Option
from earmark.dialogue.requests import MAX_ID_LENGTH
from earmark.dialogue.showing import show_attribute
from earmark.errors import RequestError

router = APIRouter(tags=["Catalogue"])

_counts: WeakKeyDictionary[Catalog, Ints] = WeakKeyDictionary()


class FacetSummary(TypedDict):
    name: str
    kind: FacetKind
    size: int


class AttributePage(TypedDict):
    total: int
    limit: int
    offset: int
    facets: list[FacetSummary]
    attributes: list[Option]


def _words(description: str) -> object:
    return Query(max_length=MAX_ID_LENGTH, description=description)


@router.get("/attributes", dependencies=[Depends(check_browsing)], responses=refusals(401, 422))
async def list_attributes(
    request: Request,
    q: Annotated[str, _words("Text that the id must contain, in any case.")] = "",
    facet: Annotated[str, _words("Only this facet's values.")] = "",
    model: Annotated[str, _words("A served bundle's name; by default, the first.")] = "",
    limit: Annotated[int, Query(ge=0, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
) -> AttributePage:
    """The facets, and a page of their values with how many visible items hold each."""
    catalog = await request.app.state.models.catalog(model or None)
    return await asyncio.to_thread(_page, catalog, folded(q), facet, limit, offset)


def _page(catalog: Catalog, words: str, facet: str, limit: int, offset: int) -> AttributePage:
    only = catalog.find_facet(facet)
    if facet and only is None:
        raise RequestError(f"Unknown facet {facet!r}. GET /attributes lists them.")
    if (counts := _counts.get(catalog)) is None:
        shown = catalog.matrix.indices[np.repeat(~catalog.hidden, catalog.sizes)]
        counts = _counts[catalog] = np.bincount(shown, minlength=len(catalog.attributes))
    ids = catalog.attributes.ids
    found = [
        column
        for one, members in zip(catalog.facets, catalog.members, strict=True)
        if only in (None, one)
        for column in members.tolist()
        if words in ids[column].casefold()
    ]
    if words:
        found.sort(key=lambda column: _closeness(words, folded(catalog.value(column))))
    return {
        "total": len(found),
        "limit": limit,
        "offset": offset,
        "facets": [{"name": f.name, "kind": f.kind, "size": len(f.values)} for f in catalog.facets],
        "attributes": [
            {**show_attribute(catalog, column), "count": counts.item(column)}
            for column in found[offset : offset + limit]
        ],
    }


def _closeness(words: str, value: str) -> tuple[bool, bool, bool]:
    return value != words, not value.startswith(words), words not in value
