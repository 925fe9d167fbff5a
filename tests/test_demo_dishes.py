"""The demo's dishes agree with themselves, and its diners have the tastes that were planted."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest

import earmark.demo
from earmark.catalog.files import read_items
from earmark.demo.diners import simulate_diners
from earmark.dialogue.phrasebook import read_phrasebook

DEMO = Path(earmark.demo.__file__).parent
with (DEMO / "dishes.csv").open(encoding="utf-8") as file:
    DISHES = list(csv.DictReader(file))
MEATS = {"beef", "pork", "chicken", "turkey", "lamb", "duck"}


@pytest.fixture(scope="module")
def catalog():
    return read_items(DEMO / "dishes.csv")[0]


def values(dish, facet):
    return set(dish[facet].split("|")) - {""}


def test_there_are_enough_dishes_and_each_can_be_told_apart():
    assert len(DISHES) >= 320
    assert len({dish["item_id"] for dish in DISHES}) == len(DISHES)
    assert len({tuple(dish.values())[3:-1] for dish in DISHES}) == len(DISHES)


def test_every_dish_is_fully_described():
    optional = {"kind", "contains", "diet"}
    assert not [
        (dish["name"], column)
        for dish in DISHES
        for column, cell in dish.items()
        if not cell and column not in optional
    ]


@pytest.mark.parametrize(
    ("diet", "forbidden"),
    [
        ("pescatarian", {"meat", "gelatine"}),
        ("vegetarian", {"meat", "gelatine", "seafood"}),
        ("vegan", {"meat", "gelatine", "seafood", "egg", "dairy", "honey"}),
    ],
)
def test_a_diet_holds_exactly_where_nothing_forbids_it(diet, forbidden):
    for dish in DISHES:
        allowed = not values(dish, "contains") & forbidden
        assert (diet in values(dish, "diet")) == allowed, dish["name"]


@pytest.mark.parametrize(
    ("group", "members"), [("meat", MEATS), ("seafood", {"fish", "shellfish"})]
)
def test_a_group_is_listed_exactly_when_a_member_is(group, members):
    for dish in DISHES:
        contains = values(dish, "contains")
        assert (group in contains) == bool(contains & members), dish["name"]


def test_a_main_ingredient_is_also_contained():
    listed = set().union(*(values(dish, "contains") for dish in DISHES))
    for dish in DISHES:
        assert values(dish, "main_ingredient") & listed <= values(dish, "contains"), dish["name"]


@pytest.mark.parametrize(
    ("contained", "words"),
    [
        ("pork", "pork|bacon|ham|lard|guanciale|salami|chouriço|sausage meat"),
        ("beef", "beef|veal|brisket"),
        ("lamb", "lamb|mutton|goat"),
        ("chicken", "chicken"),
        ("fish", "fish|anchov(y|ies)|tuna|salmon|cod|dashi|bonito|herring|Worcestershire"),
        ("shellfish", "prawns?|shrimp|crab|lobster|clams?|mussels|oysters?|squid|octopus"),
        ("nuts", "(pea|wal|hazel|candle)?nuts?|almonds?|pistachios?|cashews?|pecans?"),
        ("cheese", "cheese|Parmesan|mozzarella|feta|ricotta|pecorino|Gruyère|paneer"),
        ("dairy", "cheese|(?<!peanut )butter(ed|y)?|ghee|yoghurt|cream|(?<!coconut )milk"),
        ("egg", "eggs?|yolk|mayonnaise|meringue|custard"),
        (
            "gluten",
            "bread|pasta|pastry|spaghetti|pita|bun(?! cha)|toast|soy sauce|filo|wheat|crumbed",
        ),
        ("sesame", "sesame|tahini|za'atar"),
        ("soy", "soy|tofu|miso|hoisin|gochujang"),
        ("alcohol", "wine|beer|ale|sherry|mirin|rum|kirsch|Marsala"),
        ("tomato", "tomato(es)?|ketchup"),
        ("mushrooms", "mushrooms?"),
        ("potato", "potato(es)?"),
        ("rice", "rice(?! wine)"),
        ("coconut", "coconut"),
        ("honey", "honey"),
    ],
)
def test_what_the_description_names_is_listed(contained, words):
    named = [
        dish
        for dish in DISHES
        if re.search(rf"\b({words})\b", f"{dish['name']}. {dish['description']}", re.IGNORECASE)
    ]
    assert named
    assert not [dish["name"] for dish in named if contained not in values(dish, "contains")]


def test_the_phrasebook_speaks_only_of_what_the_catalogue_has(catalog):
    read_phrasebook(DEMO / "phrasebook.toml").check(catalog)


def test_diners_depend_only_on_the_seed(catalog):
    first, again, other = (simulate_diners(catalog, seed).item_rows for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:100], other[:100])


def test_diners_prefer_famous_dishes_and_have_tastes_of_their_own(catalog):
    diners = simulate_diners(catalog, 0)
    counts = np.bincount(diners.item_rows, minlength=len(catalog))
    assert counts[:40].mean() > 5 * counts[-40:].mean()

    def spread_of_asian_share(item_rows):
        asian = catalog.holds(*catalog.find_attributes(["region:Asia"]))[item_rows]
        return np.var(np.bincount(diners.user_rows, asian) / np.bincount(diners.user_rows))

    shuffled = np.random.default_rng(0).permutation(diners.item_rows)
    assert spread_of_asian_share(diners.item_rows) > 2 * spread_of_asian_share(shuffled)
