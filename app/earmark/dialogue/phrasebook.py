"""An operator's own words: replacements for Earmark's sentences, and synonyms for its reader."""

import tomllib
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from earmark.catalog.catalog import Catalog
from earmark.errors import InputError, RequestError

DEFAULTS: dict[str, str] = tomllib.loads(
    files("earmark.dialogue").joinpath("wording.toml").read_text(encoding="utf-8")
)

SCOPED = {
    "ask": {"facet", "value"},
    "choose": {"facet"},
    "label": {"facet", "value"},
    "said_want": {"facet", "value", "label"},
    "said_avoid": {"facet", "value", "label"},
    "said_bounds": {"facet", "bounds"},
}
"""The templates that may be given for one facet or attribute, as `ask.cuisine` or `ask.heat:mild`,
and the placeholders of each such family. Any other template has those of its default."""


class Phrasebook(BaseModel):
    """What an operator changes about the language. It travels in the bundle."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    wording: dict[str, str] = {}
    """Templates by name, in place of those in wording.toml."""
    synonyms: dict[str, list[str]] = {}
    """Other words for an attribute (by id), a facet or a numeric column."""

    @field_validator("wording", mode="before")
    @classmethod
    def _flattened(cls, wording: Any) -> Any:
        """TOML reads an unquoted `ask.cuisine` as a table `ask` that holds `cuisine`."""
        if not isinstance(wording, dict):
            return wording
        flat: dict[str, Any] = {}
        for name, value in wording.items():
            if isinstance(value, dict):
                flat |= {f"{name}.{scope}": text for scope, text in value.items()}
            else:
                flat[name] = value
        return flat

    @field_validator("wording")
    @classmethod
    def _usable(cls, wording: dict[str, str]) -> dict[str, str]:
        for name, text in wording.items():
            _check_template(name, text)
        return wording

    def check(self, catalog: Catalog) -> None:
        """Raise `InputError` if it speaks of a facet or an attribute that the catalogue lacks."""
        scopes = [name.partition(".")[2] for name in self.wording if "." in name]
        for key in [*scopes, *self.synonyms]:
            if catalog.find_facet(key) is None and find_attribute(catalog, key) is None:
                known = [*(facet.name for facet in catalog.facets), *catalog.attributes]
                raise InputError(
                    f"The phrasebook names {key!r}, which is neither a facet of the catalogue "
                    f"nor an attribute (facet:value).{_suggestion(key, known)}"
                )


def find_attribute(catalog: Catalog, key: str) -> int | None:
    """The column that a phrasebook's key names, if it names one."""
    try:
        return catalog.find_attributes([key])[0]
    except RequestError:
        return None


def read_phrasebook(path: Path) -> Phrasebook:
    """Read a TOML file with the tables `[wording]` and `[synonyms]`, both optional."""
    try:
        return Phrasebook.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"Cannot read the phrasebook {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"The phrasebook {path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"The phrasebook {path} is not valid TOML: {error}. "
            'A key with a colon or a space needs quotes, as in "colour:navy blue".'
        ) from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "only [wording] and [synonyms] belong at the top level."
        raise InputError(f"In the phrasebook {path}, at {place}: {cause}") from error


def _check_template(name: str, text: str) -> None:
    base, dot, _ = name.partition(".")
    if base not in DEFAULTS:
        raise ValueError(f"there is no template {base!r}.{_suggestion(base, list(DEFAULTS))}")
    if dot and base not in SCOPED:
        raise ValueError(f"{base!r} cannot be given per facet; only {', '.join(SCOPED)} can.")
    template = Template(text)
    if not template.is_valid():
        raise ValueError(f"{name!r} has a stray $. Write $$ for a dollar sign.")
    allowed = set(Template(DEFAULTS[base]).get_identifiers())
    for family, placeholders in SCOPED.items():
        if base.startswith(family):
            allowed |= placeholders
    for placeholder in template.get_identifiers():
        if placeholder not in allowed:
            choices = ", ".join(f"${other}" for other in sorted(allowed)) or "none"
            raise ValueError(f"{name!r} has no placeholder ${placeholder}. It may use: {choices}.")


def _suggestion(key: str, known: list[str]) -> str:
    return "".join(f" Did you mean {near!r}?" for near in get_close_matches(key, known, n=1))
