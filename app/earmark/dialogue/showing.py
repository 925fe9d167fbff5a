"""From a move, in row numbers, to the action that a client sees."""

from collections.abc import Sequence
from itertools import chain

from earmark.action.moves import Listing, Menu, Move, Question
from earmark.catalog.catalog import Catalog
from earmark.dialogue.actions import Action, Attribute, FacetOptions, Item
from earmark.reflection.evidence import Evidence


def show_move(catalog: Catalog, evidence: Evidence, move: Move) -> Action:
    if isinstance(move, Question):
        return {"type": "ask", "attribute": show_attribute(catalog, move.attribute)}
    if isinstance(move, Listing):
        return {"type": "recommend", "items": show_items(catalog, evidence, move.items)}
    if isinstance(move, Menu):
        return {"type": "choose", **_show_menu(catalog, move)}
    facets = [_show_menu(catalog, menu) for menu in move.menus]
    return {"type": "tighten", "count": move.count, "facets": facets}


def show_attribute(catalog: Catalog, attribute: int) -> Attribute:
    return {
        "id": catalog.attributes.ids[attribute],
        "facet": catalog.facet(attribute).name,
        "value": catalog.value(attribute),
    }


def show_items(catalog: Catalog, evidence: Evidence, rows: Sequence[int]) -> list[Item]:
    ids, wanted = catalog.attributes.ids, evidence.wanted
    sought = {one: ids[one] for one in chain(*evidence.required, *wanted)}
    refused, each_wish = set(evidence.denied), set(chain(*wanted))
    starts, holdings, items = catalog.matrix.indptr.data, catalog.matrix.indices.data, []
    for row in rows:
        held, misses = set(holdings[starts[row] : starts[row + 1]]), []
        if not (held >= each_wish and held.isdisjoint(refused)):
            lacking = chain(*filter(held.isdisjoint, wanted))
            missed = chain(filter(held.__contains__, evidence.denied), lacking)
            misses = [ids[one] for one in dict.fromkeys(missed)]
        item: Item = {
            "id": catalog.items.ids[row],
            "name": catalog.names[row],
            "matches": [key for one, key in sought.items() if one in held],
            "misses": misses,
        }
        if catalog.details:
            item["details"] = {key: text[row] for key, text in catalog.details.items() if text[row]}
        items.append(item)
    return items


def _show_menu(catalog: Catalog, menu: Menu) -> FacetOptions:
    facet, ids = catalog.facet(menu.options[0]).name, catalog.attributes.ids
    start = len(facet) + 1
    return {
        "facet": facet,
        "options": [
            {"id": ids[one], "facet": facet, "value": ids[one][start:], "count": count}
            for one, count in zip(menu.options, menu.counts, strict=True)
        ],
    }
