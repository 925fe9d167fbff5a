"""What a server keeps in memory, and what it lets go of."""

import asyncio
import gc
import tracemalloc
import weakref

import httpx
import pytest

from earmark.api.app import create_app
from earmark.api.cache import StateCache
from earmark.api.settings import Settings
from earmark.catalog.edits import Hide, Put
from earmark.dialogue.requests import Opening, Plain
from earmark.simulation.synthetic import planted
from earmark.store.steps import Session
from tests.http_talk import ADMIN, ADMIN_KEY, ok
from tests.tables import flat_bundle

REQUESTS = [
    ("POST", "/sessions", {"text": "anything"}),
    ("POST", "/sessions", {"attributes": ["no:such"]}),
    ("POST", "/welcome", {"attributes": ["no:such"]}),
    ("GET", "/attributes", None),
    ("GET", "/attributes?facet=none", None),
    ("GET", "/admin/api/catalogue", None),
    ("GET", "/items/none", None),
    ("DELETE", "/items/none", None),
    ("PUT", "/items/bad", {"name": "Bad", "attributes": {" ": ["x"]}}),
    ("POST", "/interactions", {"user_id": "u1", "item_id": "none"}),
]


@pytest.fixture
def no_collections():
    gc.disable()
    yield
    gc.enable()


def test_a_replaced_catalogue_is_freed_without_a_collection(shop_model, tmp_path, no_collections):
    db = f"sqlite:///{tmp_path}/earmark.db"
    gate = create_app(Settings(model={"shop": shop_model}, db=db, admin_key=ADMIN_KEY))
    http = httpx.AsyncClient(transport=httpx.ASGITransport(gate), base_url="http://127.0.0.1")
    http.headers.update(ADMIN)

    async def catalogues():
        seen = []
        async with gate.app.router.lifespan_context(gate.app):
            for number, (method, path, body) in enumerate([*REQUESTS, REQUESTS[0]]):
                ok(await http.put(f"/items/new-{number}", json={"name": "New"}))
                seen.append(weakref.ref(await gate.app.state.models.catalog()))
                assert (await http.request(method, path, json=body)).status_code < 500
        return seen

    seen = asyncio.run(catalogues())
    assert [request for request, kept in zip(REQUESTS, seen, strict=False) if kept()] == []


def test_an_edit_that_changes_no_attribute_shares_the_fm(shop_bundle):
    first = shop_bundle.engine()
    assert shop_bundle.engine([Hide("i1", True)]).strategy.fm is first.strategy.fm
    assert shop_bundle.engine([Put("i1", "Bare", {})]).strategy.fm is not first.strategy.fm


def test_a_long_conversation_is_small_and_leaves_others_in_the_cache():
    engine, cache = flat_bundle(planted(40_000, 1, 1)[0]).engine(), StateCache()
    state = first = engine.open(Opening(k=100, max_turns=1000))
    tracemalloc.start()
    for _ in range(400):
        listing = state.said["action"]["type"] == "recommend"
        state = engine.turn(state, Plain(type="reject" if listing else "skip"))
    cache.put(Session("other", "shop", "hash", True, None, None), 0, first, 500)
    cache.put(Session("long", "shop", "hash", True, None, None), 0, state, 500)
    guess, with_state = cache.get("long").size, tracemalloc.get_traced_memory()[0]
    cache.drop("long")
    del state
    held = with_state - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert cache.get("other") and 1e6 < held < 3 * guess < 15e6
