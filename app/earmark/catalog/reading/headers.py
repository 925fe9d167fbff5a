"""The usual names of columns, and finding the row that holds them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from earmark.catalog.catalog import folded
from earmark.catalog.options import FileOptions

HEADER_SEARCH_ROWS = 50

_THINGS = (
    "item product movie article book artist business track song game recipe restaurant listing "
    "course video content film dish job anime wine hotel"
)
_PEOPLE = "user customer client member visitor shopper buyer reviewer account listener person"


def _each(nouns: str, endings: str) -> str:
    return " ".join(noun + ending for ending in endings.split() for noun in nouns.split())


_CODES = (
    f"sku {_each(_THINGS, 'id sku code number no')} stockcode handle variantsku asin isbn "
    "artikelnummer"
)
_USUAL = {
    "id": f"itemid id {_CODES}",
    "name": f"name title {_each(_THINGS, 'name title')} displayname item product dish",
    "user": f"{_each(_PEOPLE, 'id number no')} uid {_PEOPLE} username customeremail email "
    "kundennummer sessionid session",
    "item": f"{_CODES} iid lineitemsku {_THINGS} {_each(_THINGS, 'name')} name title id",
    "weight": "weight count quantity qty plays playcount listens lineitemquantity",
    "rating": "rating stars starrating score overall userrating bookrating liked label",
    "event": "event eventtype eventname action interaction interactiontype behavior behaviour "
    "behaviortype type",
    "time": "timestamp datetime eventtime createdat time date ts unixtime unixreviewtime orderdate "
    "purchasedate invoicedate purchasedat orderedat ratedat occurredat eventdate",
    "description": f"description {_each(_THINGS, 'description')} desc bodyhtml body summary "
    "overview synopsis plot abstract blurb about longdescription shortdescription beschreibung",
    "url": f"url link {_each(_THINGS, 'url link')} permalink website homepage href",
    "image": f"{_each('image img picture photo thumbnail poster cover', 'url link src')} "
    "image images img picture photo thumbnail poster",
}


def comparable(text: str) -> str:
    """Text without differences of case, spacing or Unicode form."""
    return " ".join(folded(unicodedata.normalize("NFKC", text)).replace("’", "'").split())


def key(header: str) -> str:
    """The form in which a header meets the usual names: `Movie ID` and `movieId` are one."""
    return re.sub(r"[\W_]", "", comparable(header))


def words(header: str) -> list[str]:
    """The words of a header, so that `imdbId` ends in `id` and `liquid` does not."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


@dataclass(frozen=True)
class Role:
    """A part that one column can play, and the column that the operator gave it, if any."""

    name: str
    given: str | None = None

    @classmethod
    def of(cls, name: str, options: FileOptions) -> "Role":
        return cls(name, getattr(options, f"{name}_column"))

    @property
    def flag(self) -> str:
        return f"--{self.name}-column"

    def matches(self, headers: Iterable[str]) -> list[str]:
        """The headers that can play it, the likeliest first."""
        if self.given is not None:
            return [header for header in headers if comparable(header) == comparable(self.given)]
        by_key = {key(header): header for header in reversed(list(headers))}
        return [by_key[name] for name in dict.fromkeys(_USUAL[self.name].split()) if name in by_key]


def roles_named(cells: Sequence[str], roles: Sequence[Role]) -> int:
    """How many of the roles have a column in this row, were it the header."""
    return len({found[0] for role in roles if (found := role.matches(cells))})


def find_header(rows: Sequence[Sequence[str]], roles: Sequence[Role]) -> int:
    """The position of the first row that names the most roles and is too wide to be a title."""
    named = [roles_named(cells, roles) for cells in rows]
    widths = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    best = [at for at, count in enumerate(named) if count == max(named)]
    widest = max(widths[at] for at in best)
    found = next((at for at in best if 2 * widths[at] > widest), 0)
    if named[found] < len(roles):  # One usual name may be a value in a row below the real header.
        return next((at for at in range(found) if widths[at] >= max(3, widths[found])), found)
    return found
