"""Earmark's sentences, and an operator's replacements for them."""

import math

import numpy as np
import pytest

from earmark.action.moves import Listing, Menu, Question
from earmark.catalog.catalog import Catalog, Facet
from earmark.dialogue.phrasebook import DEFAULTS, Phrasebook, read_phrasebook
from earmark.dialogue.requests import Accept, Bounds, Plain, Tell, Understanding
from earmark.dialogue.showing import show_move
from earmark.dialogue.wording import Wording
from earmark.errors import InputError
from earmark.reflection.evidence import Evidence

BOTH = np.arange(2)
CATALOG = Catalog.build(
    ["a", "b"],
    ["Kind of $name", "Blue {0}"],
    [
        (Facet("tag", "multi", ("jazz", "rock")), BOTH, BOTH),
        (Facet("size", "single", ("S", "M")), BOTH, BOTH),
        (Facet("in_stock", "flag", ("yes", "no")), BOTH, BOTH),
        (Facet("price", "range", ("under 20", "20 or more"), (20.0,)), BOTH, BOTH),
    ],
    numbers={"price": np.array([5.0, 30.0])},
)
PLAIN = Wording(CATALOG, Phrasebook())


def ask(key):
    return show_move(CATALOG, Evidence(), Question(*CATALOG.find_attributes([key])))


def choose(*keys):
    return show_move(CATALOG, Evidence(), Menu(CATALOG.find_attributes(keys), [1] * len(keys)))


def recommend(*rows, denied=()):
    return show_move(CATALOG, Evidence(denied=denied), Listing(rows))


@pytest.mark.parametrize(
    ("action", "sentence"),
    [
        (ask("tag:jazz"), "Do you want jazz?"),
        (ask("size:M"), "For the size, do you want M?"),
        (ask("in_stock:yes"), "Do you want one marked “in stock”?"),
        (ask("in_stock:no"), "Do you want one that is not marked “in stock”?"),
        (ask("price:under 20"), "Should the price be under 20?"),
        (choose("size:S", "size:M"), "Which size would you like?"),
        (choose("tag:rock"), "Do you want rock?"),
        (recommend(0, 1), "How about one of these?"),
        (recommend(0), "How about Kind of $name?"),
        (
            recommend(1, denied=(1,)),
            "Nothing left fits everything you said. The closest is Blue {0}.",
        ),
    ],
)
def test_actions(action, sentence):
    assert PLAIN.action(action, None) == sentence
    assert PLAIN.action(action, "reject") == f"Let's keep looking. {sentence}"


def test_the_most_specific_template_wins():
    templates = {"ask": "$value?", "ask.TAG": "Some $value?", "ask.tag:Rock": "Rock for $$5?"}
    wording = Wording(CATALOG, Phrasebook(wording=templates | {"ask.in_stock": "In stock?"}))
    assert wording.action(ask("tag:jazz"), None) == "Some jazz?"
    assert wording.action(ask("tag:rock"), None) == "Rock for $5?"
    assert wording.action(ask("in_stock:yes"), None) == "In stock?"
    assert "not" in wording.action(ask("in_stock:no"), None)


def test_what_was_understood_and_ignored_is_stated():
    tell = Tell(
        want=["size:S", "size:M"],
        avoid=["tag:rock", "in_stock:no"],
        ranges={"price": Bounds(min=5, max=math.nextafter(20, 0))},
        forget=["tag:jazz"],
    )
    understood = Understanding(replies=[Plain(type="yes"), tell], ignored=["$parts ${x}"])
    assert PLAIN.understanding(understood, ask("tag:jazz")) == (
        "Understood: yes, size S or size M, no rock, in stock, price at least 5 and under 20, "
        "jazz no longer matters. I did not understand “$parts ${x}”, so I left that out."
    )


@pytest.mark.parametrize(
    ("bounds", "phrase"),
    [
        (Bounds(), "any price"),
        (Bounds(min=0), "price at least 0"),
        (Bounds(min=math.nextafter(0, 1)), "price over 0"),
        (Bounds(max=19.99), "price at most 19.99"),
        (Bounds(max=math.nextafter(19.99, 0)), "price under 19.99"),
        (Bounds(min=7, max=7), "price exactly 7"),
    ],
)
def test_bounds(bounds, phrase):
    understood = Understanding(replies=[Tell(ranges={"price": bounds})])
    assert PLAIN.understanding(understood, None) == f"Understood: {phrase}."


def test_an_accepted_item_is_named_after_the_list_has_gone():
    understood = Understanding(replies=[Accept(item_id="b")])
    assert PLAIN.understanding(understood, None) == "Understood: Blue {0}."
    assert PLAIN.ending("accepted", recommend(1)["items"][0]) == "Blue {0} it is. Enjoy!"


def test_reasons():
    assert "1,200 items" in PLAIN.reason(ask("tag:jazz"), 1200)
    assert PLAIN.reason(recommend(0, 1), 2) == DEFAULTS["reason_all"]
    assert "Of the 30 items" in PLAIN.reason(recommend(0, 1), 30)
    assert PLAIN.reason(recommend(0), 0) == DEFAULTS["reason_nearest"]


def test_a_phrasebook_is_read_as_saved_and_survives_json(tmp_path):
    path = tmp_path / "words.toml"
    text = '[wording]\r\nask.tag = "Café $value?"\r\n[synonyms]\r\n"tag:jazz" = ["bebop"]\r\n'
    path.write_bytes(text.encode("utf-8-sig"))
    book = read_phrasebook(path)
    assert book == Phrasebook(wording={"ask.tag": "Café $value?"}, synonyms={"tag:jazz": ["bebop"]})
    assert Phrasebook.model_validate_json(book.model_dump_json()) == book
    book.check(CATALOG)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[wording]\nrecomend = "x"', "Did you mean 'recommend'"),
        (b'[wording]\nask = "$colour?"', r"no placeholder \$colour.*\$facet, \$value"),
        (b'[wording]\nask = "${value.__class__}"', "stray"),
        (b'[wording]\n"quit.tag" = "x"', "cannot be given per facet"),
        (b"[wording]\nask = 3", "wording.ask.*string"),
        (b'[synonyms]\ntag = "genre"', "synonyms.tag.*list"),
        (b'[synonyms]\ntag:jazz = ["bebop"]', "not valid TOML.*line 2"),
        (b'ask = "x"', r"only \[wording\] and \[synonyms\]"),
        ('[wording]\nask = "é"'.encode("latin-1"), "not UTF-8"),
        (None, "No such file"),
    ],
)
def test_a_bad_phrasebook_names_the_file_and_the_cause(tmp_path, content, cause):
    path = tmp_path / "words.toml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=cause) as error:
        read_phrasebook(path)
    assert str(path) in str(error.value)


@pytest.mark.parametrize(
    "book", [Phrasebook(synonyms={"tag:jaz": ["x"]}), Phrasebook(wording={"ask.tag:jaz": "x"})]
)
def test_a_key_that_the_catalogue_lacks_is_an_error(book):
    with pytest.raises(InputError, match="Did you mean 'tag:jazz'"):
        book.check(CATALOG)


def test_an_operator_may_copy_every_default():
    assert Phrasebook(wording=DEFAULTS).wording == DEFAULTS


def test_the_welcome_has_the_operators_words_and_the_catalogues_examples():
    welcome = Wording(CATALOG, Phrasebook(wording={"title": "All for $$5"})).welcome()
    assert welcome["title"] == "All for $5"
    assert welcome["examples"] == "“jazz”, “no size S” or “price under 20”"
