"""From an opening or a reply to evidence, refusing what does not fit."""

import math

from earmark.action.moves import Outcome
from earmark.catalog.catalog import Catalog
from earmark.dialogue.actions import Action, offered
from earmark.dialogue.requests import Bounds, Opening, Pick, Plain, Structured, Tell
from earmark.errors import RequestError
from earmark.reflection.evidence import Evidence, by_facet

_FITTING = {
    "ask": ("yes", "no", "skip"),
    "choose": ("choose", "skip"),
    "tighten": ("choose", "skip"),
    "recommend": ("accept", "reject"),
}
_UNBOUNDED = (-math.inf, math.inf)


def find_items(catalog: Catalog, ids: list[str], field: str) -> list[int]:
    for key in ids:
        if key not in catalog.items:
            raise RequestError(f"Unknown item {key!r} in {field}.")
    return catalog.items.rows(dict.fromkeys(ids))


def hear_opening(catalog: Catalog, opening: Opening) -> Evidence:
    evidence = Evidence(
        required=by_facet(catalog, catalog.find_attributes(opening.require)),
        excluded=tuple(catalog.find_attributes(opening.exclude)),
        limits=_limits(catalog, opening.ranges),
        excluded_items=tuple(find_items(catalog, opening.exclude_items, "exclude_items")),
    )
    return evidence.telling(catalog, catalog.find_attributes(opening.attributes), ())


def hear_tell(catalog: Catalog, evidence: Evidence, tell: Tell) -> Evidence:
    want, avoid, forget = map(catalog.find_attributes, (tell.want, tell.avoid, tell.forget))
    if not (want or avoid or forget or tell.ranges):
        raise RequestError("A 'tell' needs at least one of want, avoid, ranges and forget.")
    if both := set(want) & set(avoid):
        raise RequestError(f"{catalog.attributes.ids[min(both)]!r} is in both want and avoid.")
    limits = {**evidence.told_limits, **_limits(catalog, tell.ranges, keep_open=True)}
    limits = {name: span for name, span in limits.items() if span != _UNBOUNDED}
    return evidence.forgetting(forget).telling(catalog, want, avoid)._replace(told_limits=limits)


def check_fit(action: Action, reply: Structured) -> None:
    fitting = _FITTING[action["type"]]
    if reply.type not in (*fitting, "tell"):
        raise RequestError(
            f"The reply {reply.type!r} does not fit the action {action['type']!r}, which takes "
            f"{', '.join(fitting)}, tell, text, undo or quit."
        )


def hear_answer(
    catalog: Catalog, evidence: Evidence, action: Action, answer: Plain | Pick | None
) -> tuple[Evidence, Outcome]:
    """The evidence after an action, and after the answer to it if the person gave one."""
    if action["type"] == "recommend":
        if answer is None:
            return evidence, "tell"
        rejected = catalog.items.rows(item["id"] for item in action["items"])
        return evidence._replace(rejected_items=(*evidence.rejected_items, *rejected)), "reject"

    shown = tuple(catalog.attributes.rows(offered(action)))
    asked = evidence.asked + shown
    if answer is None:
        return evidence._replace(asked=asked), "tell"
    if isinstance(answer, Pick):
        picks = catalog.find_attributes(answer.attributes)
        if stray := set(picks).difference(shown):
            raise RequestError(
                f"{catalog.attributes.ids[min(stray)]!r} is not among the options. "
                "To volunteer it, send a 'tell'."
            )
        picked = evidence._replace(asked=asked).picking(catalog, shown, picks)
        return picked, "pick" if picks else "none"
    if answer.type == "yes":
        return evidence._replace(asked=asked, affirmed=(*evidence.affirmed, shown)), "yes"
    if answer.type == "no":
        return evidence._replace(asked=asked, denied=evidence.denied + shown), "no"
    facets = (catalog.facet_of.item(shown[0]),) if action["type"] == "choose" else ()
    return evidence._replace(asked=asked, skipped_facets=evidence.skipped_facets + facets), "skip"


def _limits(
    catalog: Catalog, ranges: dict[str, Bounds], *, keep_open: bool = False
) -> dict[str, tuple[float, float]]:
    limits = {}
    for name, bounds in ranges.items():
        facet = catalog.find_facet(name)
        if facet is None or facet.name not in catalog.numbers:
            numeric = ", ".join(catalog.numbers) or "none"
            raise RequestError(f"{name!r} is not a numeric column. The catalogue has: {numeric}.")
        span = (
            -math.inf if bounds.min is None else bounds.min,
            math.inf if bounds.max is None else bounds.max,
        )
        if keep_open or span != _UNBOUNDED:
            limits[facet.name] = span
    return limits
