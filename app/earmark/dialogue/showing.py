"""From a move, in row numbers, to the action that a client sees."""

from earmark.action.moves import Listing, Menu, Move, Question
from earmark.catalog.catalog import Catalog
from earmark.dialogue.actions import Action, Attribute, FacetOptions, Item
from earmark.reflection.evidence import Evidence


def show_move(catalog: Catalog, evidence: Evidence, move: Move) -> Action:
    if isinstance(move, Question):
        return {"type": "ask", "attribute": show_attribute(catalog, move.attribute)}
    if isinstance(move, Listing):
        items = [show_item(catalog, evidence, row) for row in move.items]
        return {"type": "recommend", "items": items}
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


def show_item(catalog: Catalog, evidence: Evidence, row: int) -> Item:
    matches, misses = evidence.compare(set(catalog.held_by(row).tolist()))
    ids = catalog.attributes.ids
    item: Item = {
        "id": catalog.items.ids[row],
        "name": catalog.names[row],
        "matches": [ids[one] for one in matches],
        "misses": [ids[one] for one in misses],
    }
    if details := {name: texts[row] for name, texts in catalog.details.items() if texts[row]}:
        item["details"] = details
    return item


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
