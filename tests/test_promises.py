"""The promises to the person in the conversation, on random catalogues and random replies.

The expected values come from `Person`, a plain record of what was said, in ids and sets.
"""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.catalog.edits import Hide
from earmark.dialogue.actions import offered
from earmark.dialogue.requests import Bounds, Opening, Pick, Plain, Tell
from earmark.simulation.conversations import exchanges
from earmark.simulation.user import SimulatedUser
from tests.tables import catalog_of, flat_bundle

COLOURS = [f"colour:{name}" for name in ("red", "green", "blue", "black")]
TAGS = [f"tag:{name}" for name in "abcdef"]

an_item = st.tuples(
    st.lists(st.sampled_from(COLOURS), max_size=1), st.sets(st.sampled_from(TAGS), max_size=4)
).map(lambda parts: [*parts[0], *sorted(parts[1])])
a_price = st.sampled_from([5, 10, 15, 20, 25, float("nan")])
a_shop = st.lists(st.tuples(an_item, a_price), min_size=1, max_size=40)
question_kinds = st.sampled_from(["auto", "binary", "enumerated"])


def build(shop):
    return catalog_of({f"i{n}": item for n, (item, _) in enumerate(shop)}, [p for _, p in shop])


def facet(key):
    return key.split(":")[0]


class Person:
    def __init__(self, catalog, opening, hidden):
        self.held = {
            key: {catalog.attributes.ids[one] for one in catalog.held_by(row)}
            for row, key in enumerate(catalog.items)
        }
        self.prices = dict(zip(catalog.items, catalog.numbers["price"], strict=True))
        self.single = {one.name for one in catalog.facets if one.kind != "multi"}
        self.opening = opening
        self.gone = set(hidden) | set(opening.exclude_items)
        self.avoided, self.denied, self.asked, self.wishes = set(), set(), set(), []
        self.wish(opening.attributes)

    def wish(self, keys):
        for name in {facet(key) for key in keys}:
            group = {key for key in keys if facet(key) == name}
            self.wishes += [group] if name in self.single else [{key} for key in group]

    def allows(self, item):
        held, require = self.held[item], self.opening.require
        return (
            item not in self.gone
            and not held & {*self.opening.exclude, *self.avoided}
            and all(any(facet(k) == facet(key) and k in held for k in require) for key in require)
            and all(self.prices[item] <= bounds.max for bounds in self.opening.ranges.values())
        )

    def misses(self, item):
        held = self.held[item]
        return (held & self.denied).union(*(group for group in self.wishes if not group & held))

    def check(self, action):
        allowed = {item for item in self.held if self.allows(item)}
        consistent = {item for item in allowed if not self.misses(item)}
        if action["type"] != "recommend":
            assert 0 < len(offered(action)) <= self.opening.max_options
            for key in offered(action):
                assert key not in self.asked.union(*self.wishes, self.avoided)
                answers = {key in self.held[item] for item in consistent or allowed}
                assert answers == {True, False}, "the answer was known"
            return
        shown = [item["id"] for item in action["items"]]
        assert len(set(shown)) == len(shown) == min(self.opening.k, len(allowed))
        assert set(shown) <= allowed
        assert set(shown[: len(consistent)]) <= consistent
        for item in action["items"]:
            assert set(item["misses"]) == self.misses(item["id"])
            sought = set(self.opening.require).union(*self.wishes)
            assert set(item["matches"]) == sought & self.held[item["id"]]

    def reply(self, action, draw, attributes):
        options = offered(action)
        self.asked.update(options)
        if attributes and draw(st.integers(0, 9)) == 0:
            key = draw(st.sampled_from(attributes))
            self.avoided.add(key)
            self.denied.discard(key)
            self.wishes = [rest for group in self.wishes if (rest := group - {key})]
            return Tell(avoid=[key])
        if action["type"] == "recommend":
            self.gone.update(item["id"] for item in action["items"])
            return Plain(type="reject")
        if draw(st.integers(0, 5)) == 0:
            return Plain(type="skip")
        picks = draw(st.lists(st.sampled_from(options), max_size=2, unique=True))
        self.wish(picks)
        if action["type"] == "choose":
            return Pick(attributes=picks)
        self.denied.update([] if picks else options)
        return Plain(type="yes" if picks else "no")


@settings(max_examples=400)
@given(a_shop, question_kinds, st.data())
def test_promises_hold_whatever_is_answered(shop, questions, data):
    catalog = build(shop)
    attributes = catalog.attributes.ids

    def some(ids, most):
        return data.draw(st.lists(st.sampled_from(ids), max_size=most, unique=True))

    rare = data.draw(st.integers(0, 2)) == 0
    opening = Opening(
        attributes=some(attributes, 2),
        require=some(attributes, 3 * rare),
        exclude=some(attributes, 1),
        exclude_items=some(catalog.items.ids, 2),
        ranges={"price": Bounds(max=20)} if data.draw(st.booleans()) else {},
        k=data.draw(st.integers(1, 4)),
        max_options=data.draw(st.integers(1, 5)),
        max_turns=data.draw(st.sampled_from([3, 15, 80])),
    )
    hidden = some(catalog.items.ids, 2)
    engine = flat_bundle(catalog, questions).engine([Hide(key, True) for key in hidden])
    person, state = Person(catalog, opening, hidden), engine.open(opening)
    while action := state.said["action"]:
        person.check(action)
        assert state.said["turns_left"] == opening.max_turns - state.said["turn"]
        state = engine.turn(state, person.reply(action, data.draw, attributes))
    assert state.said["status"] == "exhausted"
    assert state.said["turns_left"] == 0 or not any(map(person.allows, person.held))


@settings(max_examples=40)
@given(a_shop, question_kinds, st.integers(1, 3))
def test_every_item_can_be_reached_by_truthful_answers(shop, questions, k):
    catalog = build(shop)
    engine = flat_bundle(catalog, questions).engine()
    for target in range(len(catalog)):
        user = SimulatedUser(catalog, None, target, "seed", max_options=3)
        user.opening = user.opening.model_copy(update={"max_turns": 60, "k": k})
        *_, (last, _) = exchanges(engine, user)
        assert last["accepted"]["id"] == f"i{target}"
        assert last["accepted"]["misses"] == []


@pytest.mark.parametrize("questions", ["binary", "enumerated"])
def test_promises_hold_in_a_catalogue_large_enough_to_be_sampled(questions):
    from earmark.simulation.synthetic import planted

    plain, _ = planted(4000, 1, 1)
    items = {
        key: [plain.attributes.ids[one] for one in plain.held_by(row)]
        for row, key in enumerate(plain.items)
    }
    catalog = catalog_of(items, [row % 30 for row in range(len(items))])
    engine = flat_bundle(catalog, questions).engine()

    @settings(max_examples=8)
    @given(st.data())
    def converse(data):
        opening = Opening(exclude=["f3:v3"], max_options=4)
        person, state = Person(catalog, opening, []), engine.open(opening)
        for option in state.said["action"].get("options", []):
            holders = [i for i, held in person.held.items() if option["id"] in held]
            assert option["count"] == sum(map(person.allows, holders))
        while action := state.said["action"]:
            person.check(action)
            state = engine.turn(state, person.reply(action, data.draw, catalog.attributes.ids))

    converse()
