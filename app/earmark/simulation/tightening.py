"""The tightening process: one shopper's way from the start page to the goal, or to leaving."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from earmark.action.moves import Exchange
from earmark.action.suggestions import Survey, first_results, survey
from earmark.action.tightening import PUA, State, has_choice, observe, stages_elapsed
from earmark.arrays import Floats
from earmark.catalog.catalog import Catalog
from earmark.catalog.interactions import Interactions
from earmark.estimation.fm import FactorizationMachine
from earmark.reflection.evidence import Evidence
from earmark.simulation.shoppers import MOST_STAGES, Shopper, UserModel

DISCOUNT = 0.99
STAGE_COST = -0.05
"""The slides' Table 2."""
PAGE_SIZE = 10
OPTIONS = 12

_NEXT_PAGE = Exchange("recommend", "reject")
_NO_QUERY = Survey(np.zeros(0, np.int32), (), 0)


class Step(NamedTuple):
    """A state, and what the system did there."""

    state: State
    suggested: bool | None
    """None where the system had no choice."""
    stages: int
    """The pages that it took: an Execute takes one for each page of results that is read."""


def reward(stages: ArrayLike, chosen: ArrayLike, cost: float) -> Floats:
    """The discounted sum of a cost for each of some stages, and then +1 if an item is chosen."""
    left = DISCOUNT ** np.asarray(stages, np.float64)
    total: Floats = cost * (1 - left) / (1 - DISCOUNT) + left * np.asarray(chosen)
    return total


@dataclass(frozen=True)
class Shop:
    """A catalogue, and the FM and histories that order its results."""

    catalog: Catalog
    fm: FactorizationMachine
    histories: Interactions


class _Place(NamedTuple):
    pua: PUA
    evidence: Evidence
    trail: tuple[Exchange, ...]


class Visit:
    """One shopper in one shop. It can be played many times, and runs each query once."""

    def __init__(self, shop: Shop, shopper: Shopper) -> None:
        self._catalog = shop.catalog
        self._shopper = shopper
        self._logits = shop.fm.logits(shop.fm.taste(*shop.histories.history(shopper.user_id)))
        self._surveys: dict[object, Survey] = {}

    def play(self, model: UserModel, policy: Callable[[State], bool]) -> Iterator[Step]:
        """A session's steps. The policy sees the state alone; the last is G if all went well."""
        place: _Place | None = _Place(PUA.S_GO, Evidence(), ())
        while place is not None:
            pua, evidence, trail = place
            left = MOST_STAGES - stages_elapsed(pua, trail)
            if left == 0 and pua < PUA.R_ADD:
                return
            query = _NO_QUERY if pua in (PUA.S_GO, PUA.R_ADD, PUA.G) else self._survey(evidence)
            state = observe(pua, trail, query)
            suggested = bool(policy(state)) if has_choice(pua, query) else None
            if pua == PUA.G:
                place, stages = None, 0
            elif pua == PUA.R_ADD:
                place, stages = place._replace(pua=PUA.G), 0
            elif pua in (PUA.S_GO, PUA.T_MODQ, PUA.R_MODQ):
                place, stages = self._show_form(place), 1
            elif suggested:
                place, stages = self._suggest(place, query, model), 1
            else:
                place, stages = self._execute(place, query, left)
            yield Step(state, suggested, stages)

    def _show_form(self, place: _Place) -> _Place:
        wish = self._shopper.next_wish(place.evidence.confirmed)
        evidence = place.evidence.telling(self._catalog, [] if wish is None else [wish], ())
        return _Place(PUA.QF_EXECQ, evidence, place.trail)

    def _suggest(self, place: _Place, query: Survey, model: UserModel) -> _Place | None:
        _, evidence, trail = place
        wish = self._shopper.next_wish(evidence.confirmed)
        seen = sum(exchange.action == "tighten" for exchange in trail)
        response, picks = self._shopper.respond(model, self._catalog, query, wish, seen)
        if response == "leave":
            return None
        shown = tuple(one for menu in query.menus for one in menu.options)
        evidence = evidence._replace(asked=evidence.asked + shown)
        if response == "reject":
            return _Place(PUA.T_REJT, evidence, (*trail, Exchange("tighten", "skip")))
        if response == "modify":
            return _Place(PUA.T_MODQ, evidence, (*trail, Exchange("tighten", "tell")))
        answer = Exchange("tighten", "pick" if picks else "none")
        return _Place(PUA.T_ACCT, evidence.picking(self._catalog, shown, picks), (*trail, answer))

    def _execute(self, place: _Place, query: Survey, left: int) -> tuple[_Place | None, int]:
        """Where reading the results leads, and how many pages are read."""
        _, evidence, trail = place
        can_modify = self._shopper.next_wish(evidence.confirmed) is not None
        pages = min(self._shopper.pages, left) if can_modify else left
        read = first_results(query.results, self._logits, pages * PAGE_SIZE)
        if self._shopper.target in read:
            pages = read.index(self._shopper.target) // PAGE_SIZE + 1
            return _Place(PUA.R_ADD, evidence, trail + (_NEXT_PAGE,) * pages), pages
        if not can_modify:
            return None, pages
        # As in a served conversation, a list that is answered with a new wish is not rejected.
        rejected = (*evidence.rejected_items, *read[: (pages - 1) * PAGE_SIZE])
        trail = (*trail, *[_NEXT_PAGE] * (pages - 1), Exchange("recommend", "tell"))
        return _Place(PUA.R_MODQ, evidence._replace(rejected_items=rejected), trail), pages

    def _survey(self, evidence: Evidence) -> Survey:
        key = (evidence.wanted, evidence.declined, evidence.asked, evidence.rejected_items)
        if key not in self._surveys:
            self._surveys[key] = survey(self._catalog, evidence, PAGE_SIZE, OPTIONS)
        return self._surveys[key]
