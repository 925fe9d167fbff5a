"""The reader: what a person's own words are taken to mean."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import phrases
from earmark.catalog.catalog import Catalog, Facet
from earmark.catalog.edits import Put, edited
from earmark.catalog.files import read_items
from earmark.dialogue import hearing
from earmark.dialogue.phrasebook import Phrasebook, read_phrasebook
from earmark.dialogue.requests import Accept, Pick, Plain, Tell, Understanding
from earmark.dialogue.text import Reader, cues, lexicon
from earmark.dialogue.text.tokens import stem, words
from earmark.dialogue.wording import Wording
from earmark.reflection.evidence import Evidence

CATALOGS = {name: read_items(items)[0] for name, (items, _) in phrases.SOURCES.items()}
BOOKS = {name: read_phrasebook(book) for name, (_, book) in phrases.SOURCES.items()}
READERS = {name: Reader(CATALOGS[name], BOOKS[name]) for name in CATALOGS}
SHOP = CATALOGS["shop"]
SHOP_ACTIONS = [
    "opening",
    "ask colour:red",
    "ask waterproof:no",
    "choose size:S; size:M; size:L",
    "choose " + "; ".join(key for key in SHOP.attributes if key.startswith("price:")),
    "tighten colour:red; colour:blue; material:wool",
    "recommend p1",
    "recommend p1; p2; p3",
]
DISHES = "recommend margherita-pizza; sushi; pad-thai; pancakes"


def check(name, action, text, label):
    catalog = CATALOGS[name]
    action = phrases.make_action(catalog, action)
    got = phrases.read(READERS[name].read(text, action))
    assert phrases.outcome(catalog, action, phrases.labelled(label, action), got) == "right", got


def tiny(**facets):
    """A reader over items that hold one value each, and its catalogue."""
    size = max(map(len, facets.values()))
    columns = [
        (Facet(name, "single", tuple(values)), np.arange(len(values)), np.arange(len(values)))
        for name, values in facets.items()
    ]
    catalog = Catalog.build([str(at) for at in range(size)], ["item"] * size, columns)
    return Reader(catalog, Phrasebook()), catalog


def test_the_tuning_phrases_are_read_as_labelled():
    assert not [text for outcome, text, _, _ in phrases.measure("tuning") if outcome != "right"]


def test_the_measure_tells_the_kinds_of_error_apart():
    def outcome(label, got):
        meanings = (phrases.labelled(each, None) for each in (label, got))
        return phrases.outcome(SHOP, None, *meanings)

    assert outcome("-material:wool", "+material:wool") == "negation read as a wish"
    assert outcome("-material:wool; +colour:red", "+colour:red") == "incomplete"
    assert outcome("+colour:red", "+colour:blue") == "wrong"
    assert outcome("price < 20", "price <= 20") == "wrong"


@pytest.mark.parametrize(
    "pattern",
    [
        *("no {}", "-{}", "!{}", "0 {}", "🚫 {}", "{}-free", "{}less", "skip the {}", "witout {}"),
        *("{} is disgusting", "{}? no thanks", "{}, no", "{} isn't allowed", "{} nope"),
        *(
            "I'd rather not have {}",
            "I don't think I want {}",
            "leave the {} out",
            "i don t like {}",
        ),
        *("no fish or {}", "allergies: fish, {}", "{} and fish are not for me", "no fish no {}"),
        *("I avoid meat like {}", "no meat, such as {}", "everything but fish and {}"),
        *("{} and gluten free", "as long as there's no {}", "not really {}", "stop showing me {}"),
        *("{} and fish are out", "I can't eat these: fish, {}", "no way I'm eating {}"),
    ],
)
def test_a_negation_rules_out(pattern):
    (tell,) = READERS["dishes"].read(pattern.format("beef"), None).replies
    assert "contains:beef" in tell.avoid
    assert not tell.want


@pytest.mark.parametrize(
    "text",
    [
        *("I abhor beef", "banish beef", "beef is evil", "beef would kill me", "I hat beef"),
        *("I want beef removed", "the last thing I want is beef", "a beef alternative", "no, beef"),
        *("if it has beef I won't eat it", "does it have beef?", "I prefer fish to beef"),
        *("I love beef but I am allergic", "beef doesn't agree with me", "no olives, beef"),
        *("no pork, beef", "I don't want pasta with beef", "no pork with beef", "beef again?"),
        *("beef and I don't get along", "beef and lamb are evil", "the beef or the lamb upset me"),
        *("beef, dairy free", "beef, lamb: no", "beef upsets me"),
        *("no soup, they all have beef", "not soup, it has beef"),
    ],
)
def test_what_may_be_a_negation_is_no_wish_and_is_reported(text):
    understood = READERS["dishes"].read(text, None)
    assert not [key for tell in understood.replies for key in tell.want if "beef" in key]
    assert any("beef" in part for part in understood.ignored)


@pytest.mark.parametrize(
    "text",
    ["I don't hate beef", "not without beef", "I'm not allergic to beef", "no meat except beef"],
)
def test_a_double_negation_changes_nothing(text):
    assert READERS["dishes"].read(text, None) == Understanding(ignored=[text])


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("10-20", "price >= 10; price <= 20"),
        ("not under 20", "price >= 20"),
        ("can't spend over 50", "price <= 50"),
        ("less than 20 but more than 10", "price > 10; price < 20"),
        ("under one hundred and fifty", "price < 150"),
        ("under 1.5k", "price < 1500"),
        ("under 1.200,50 euros", "price < 1200.5"),
        ("$20", "price <= 20"),
        ("under 2 kg and over 4 stars", "weight_kg < 2; rating > 4"),
        ("weight over 1 and under 2", "weight_kg > 1; weight_kg < 2"),
        ("from 500 g to 2 kg", "weight_kg >= 0.5; weight_kg <= 2"),
        ("no jackets over 100", ""),
        ("battery over 10", ""),
        ("under 1e9", ""),
        ("under " + "9" * 400, ""),
    ],
)
def test_numbers(text, label):
    check("shop", "opening", text, label)


def test_under_is_strict_and_up_to_is_not():
    def shown(text):
        (tell,) = READERS["shop"].read(text, None).replies
        return hearing.hear_tell(SHOP, Evidence(), tell).eligible(SHOP)[SHOP.items.row("p2")]

    assert SHOP.numbers["price"][SHOP.items.row("p2")] == 25
    assert shown("up to 25")
    assert not shown("under 25")


@pytest.mark.parametrize(
    ("action", "text", "label"),
    [
        (DISHES, "I'll have the sushi", "accept 2"),
        (DISHES, "not sushi, pad thai", "accept 3"),
        (DISHES, "pancakes", "accept 4"),
        (DISHES, "no pancakes", "-kind:pancake"),
        (DISHES, "pizza", "+kind:pizza"),
        (DISHES, "the first one, no nuts", "-contains:nuts"),
        (DISHES, "no, the second", ""),
        (DISHES, "the first one?", ""),
        (DISHES, "something like sushi", ""),
        (DISHES, "sushi, no wait", ""),
        (DISHES, "none of these, they all have meat", "reject"),
        (DISHES, "sushi is close but not it", ""),
        (DISHES, "skip", "reject"),
        ("recommend sushi", "yes, but no nuts", "-contains:nuts"),
        ("ask contains:beef", "no beef", "no; -contains:beef"),
        ("ask cuisine:Thai", "no thanks to beef", "-contains:beef"),
        ("ask cuisine:Thai", "no way I'm eating beef", "-contains:beef"),
        ("ask contains:beef", "ok, no nuts", "-contains:nuts"),
        ("ask contains:beef", "I don't mind beef", "skip; ?contains:beef"),
        ("ask contains:beef", "undo and no nuts", "undo"),
        ("ask contains:beef", "stop, no nuts", "-contains:nuts"),
        ("choose heat:mild; heat:medium", "mild or fiery", "+heat:mild; +heat:fiery"),
        ("choose heat:mild; heat:medium; heat:fiery", "spicy", "pick heat:medium; pick heat:fiery"),
        ("opening", "under $20", ""),
        ("opening", "1 hour 30 min max", "minutes <= 90"),
    ],
)
def test_answers(action, text, label):
    check("dishes", action, text, label)


def test_what_was_left_out_is_quoted_as_typed():
    understood = READERS["shop"].read("Red, with Zörblax trim; no wool", None)
    assert understood.replies == [Tell(want=["colour:red"], avoid=["material:wool"])]
    assert understood.ignored == ["with Zörblax trim"]


def test_values_that_look_like_grammar():
    reader, catalog = tiny(
        smoking=["No Smoking", "None", "Yes"], aisle=["Books", "Music"], heat=["low", "high"]
    )
    assert reader.read("no smoking", None).replies == [Tell(want=["smoking:No Smoking"])]
    assert reader.read("books, low heat", None).replies == [Tell(want=["aisle:Books", "heat:low"])]
    menu = phrases.make_action(catalog, "choose smoking:None; smoking:Yes")
    assert reader.read("none", menu).replies == [Pick(attributes=["smoking:None"])]
    question = phrases.make_action(catalog, "ask aisle:Books")
    assert reader.read("yes", question).replies == [Plain(type="yes")]


def test_a_value_that_promises_an_absence_answers_its_negation():
    reader, _ = tiny(diet=["gluten-free", "vegan"])
    for text in ("gluten free", "no gluten", "allergic to gluten"):
        assert reader.read(text, None).replies == [Tell(want=["diet:gluten-free"])]
    assert reader.read("gluten", None).replies == []


def test_the_exact_spelling_wins_and_a_slip_between_two_words_is_not_guessed():
    reader, _ = tiny(tag=["blue", "blues", "trance", "trace", "寿司"])
    assert reader.read("blues", None).replies == [Tell(want=["tag:blues"])]
    assert reader.read("no 寿司", None).replies == [Tell(avoid=["tag:寿司"])]
    assert reader.read("trane", None).replies == []


def test_a_refusal_covers_every_facet_with_that_value_unless_one_is_named():
    reader, _ = tiny(colour=["orange", "red"], flavour=["orange", "mint"])
    both = Tell(avoid=["colour:orange", "flavour:orange"])
    assert reader.read("no orange", None).replies == [both]
    assert reader.read("no orange flavour", None).replies == [Tell(avoid=["flavour:orange"])]


@pytest.mark.parametrize(
    "pair", ["tomato tomatoes", "curry curries", "cookie cookies", "dress dresses", "pie pies"]
)
def test_a_plural_shares_its_stem(pair):
    singular, plural = pair.split()
    assert stem(singular) == stem(plural)


def test_no_phrase_stands_under_two_cues():
    counts = Counter(phrase for phrase, _ in set(cues.listed("cues")))
    assert not [phrase for phrase, count in counts.items() if count > 1 or not phrase]


@pytest.mark.parametrize("name", CATALOGS)
def test_every_value_can_be_wished_for_and_ruled_out_by_name(name):
    catalog, reader = CATALOGS[name], READERS[name]
    for attribute, key in enumerate(catalog.attributes):
        facet = catalog.facet(attribute)
        if facet.kind in ("single", "multi") and facet.name not in ("contains", "taste"):
            text = f"{facet.name} {catalog.value(attribute)}"
            assert reader.read(text, None).replies == [Tell(want=[key])], text
            assert key in reader.read(f"without {text}", None).replies[0].avoid, text


@pytest.mark.parametrize("action", SHOP_ACTIONS)
def test_all_that_the_help_suggests_is_understood(action):
    action = phrases.make_action(SHOP, action)
    help_ = Wording(SHOP, BOOKS["shop"]).understanding(Understanding(), action)
    suggestions = re.findall("“(.*?)”", help_)
    assert len(suggestions) >= 2
    for text in suggestions:
        understood = READERS["shop"].read(text, action)
        assert understood.replies and not understood.ignored, text


VOCABULARY = [
    *sorted({" ".join(phrase) for phrase, _ in cues.listed("cues") + cues.listed("quantities")}),
    *["red", "wool", "No Limits", "M", "price", "size", "storm jacket", "first", "2", "$20"] * 40,
    *[",", "and", "or", "but", "?", "no", "not", "free", "waterproof", "between", "cheap"] * 20,
]
TEXTS = st.one_of(
    st.text(max_size=100), st.lists(st.sampled_from(VOCABULARY), max_size=12).map(" ".join)
)


@settings(max_examples=1000)
@given(TEXTS, st.sampled_from(SHOP_ACTIONS))
def test_any_text_gives_replies_that_the_turn_takes(text, action):
    action = phrases.make_action(SHOP, action)
    understood = READERS["shop"].read(text, action)
    tells = [reply for reply in understood.replies if isinstance(reply, Tell)]
    answers = understood.replies[: len(understood.replies) - len(tells)]
    assert len(tells) <= 1 and len(answers) <= (action is not None)
    for tell in tells:
        hearing.hear_tell(SHOP, Evidence(), tell)
    for answer in answers:
        if answer.type in ("accept", "undo", "quit"):
            assert not tells
        if isinstance(answer, Accept):
            assert answer.item_id in [item["id"] for item in action["items"]]
        if answer.type not in ("undo", "quit"):
            hearing.check_fit(action, answer)
        if isinstance(answer, Pick):
            hearing.hear_answer(SHOP, Evidence(), action, answer)
    assert all(part in text for part in understood.ignored)
    assert Wording(SHOP, BOOKS["shop"]).understanding(understood, action)


@settings(max_examples=300)
@given(
    st.sampled_from(["", "red, ", "I want a jacket but ", "yes, ", "under 20 and ", "hello. "]),
    st.sampled_from(["no", "without", "I don't want", "anything but", "allergic to", "avoid"]),
    st.lists(st.sampled_from(["wool", "cotton", "leather", "nylon"]), min_size=1, unique=True),
    st.sampled_from([" or ", " and ", " nor ", "/"]),
    st.sampled_from(["", " please", "!", ", thanks", ". I like blue", ", size M"]),
    st.sampled_from([str, str.upper, str.title]),
)
def test_a_negation_reaches_the_end_of_its_list(before, negator, values, joint, after, case):
    listed = joint.join(filter(None, [", ".join(values[:-1]), values[-1]]))
    tell = READERS["shop"].read(case(f"{before}{negator} {listed}{after}"), None).replies[-1]
    assert sorted(tell.avoid) == sorted(f"material:{value}" for value in values)


def test_an_ordinal_points_at_the_list_whatever_the_tags_are_called():
    reader, catalog = tiny(tag=["seconds", "the first", "Sci-Fi"])
    listing = phrases.make_action(catalog, "recommend 0; 1; 2")
    assert reader.read("the second one", listing).replies == [Accept(item_id="1")]
    assert reader.read("the first", listing).replies == [Accept(item_id="0")]
    assert reader.read("seconds, scifi", None).replies == [Tell(want=["tag:seconds", "tag:Sci-Fi"])]


def test_long_prose_is_read_and_a_heap_of_signs_is_not():
    prose = ("well, I would like it to be red. " * 40)[:990] + ". No wool"
    assert READERS["shop"].read(prose, None).replies[0].avoid == ["material:wool"]
    assert READERS["shop"].read("red" + "," * 900, None).replies == []


def test_a_reader_after_an_edit_has_new_words_and_counts_but_reads_no_value_again(monkeypatch):
    def wanted(reader, text):
        return [one for reply in reader.read(text, None).replies for one in reply.want]

    _, catalog = tiny(colour=["olive", "red"], flavour=["mint", "olive"])
    book = Phrasebook(synonyms={"colour:red": ["ruby"]})
    before = Reader(catalog, book)
    read = []
    monkeypatch.setattr(lexicon, "words", lambda value: read.append(value) or words(value))
    put = Put("new", "New", {"flavour": ["olive"], "colour": ["mint"]})
    after = Reader(edited(catalog, [put, Put("0", "Old", {"colour": ["Mint"]})]), book)
    assert wanted(before, "olive") + wanted(before, "mint") == ["colour:olive", "flavour:mint"]
    assert wanted(after, "olive") + wanted(after, "mint") == ["flavour:olive", "colour:mint"]
    assert (wanted(after, "ruby"), read) == (["colour:red"], ["mint"])


NEW_VALUES = ["sage green", "wool", "reds", "nut-free", "teal/aqua (sea)", "turquoise", "maybe"]


@given(
    st.lists(
        st.tuples(st.sampled_from(["colour", "waterproof", "fit"]), st.sampled_from(NEW_VALUES)),
        max_size=4,
    )
)
@settings(max_examples=40)
def test_a_reader_that_has_followed_edits_reads_as_a_new_one_does(values):
    catalog, book = SHOP, BOOKS["shop"].model_copy()
    reader = Reader(catalog, book)
    for at, (facet, value) in enumerate(values):
        catalog = edited(catalog, [Put(f"new{at}", "New", {facet: [value]})])
        reader = Reader(catalog, book)
    fresh = Reader(catalog, book.model_copy())
    for text in (*NEW_VALUES, "sagegreen", "turqoise", "no nuts", "aqua fit", "red", "waterproof"):
        assert reader.read(text, None) == fresh.read(text, None)
