"""Recipes: TOML files that hold the flags of `earmark train`."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from earmark.action.moves import Questions
from earmark.dialogue.strategies import DEFAULT
from earmark.errors import InputError
from earmark.training.job import Settings


class Recipe(Settings):
    items: Path | None = None
    interactions: Path | None = None
    valid: Path | None = None
    out: Path = Path("models/default")
    strategy: str = DEFAULT
    questions: Questions = "auto"
    seed: int = Field(default=0, ge=0, lt=2**32)
    settings: dict[str, Any] = Field(default_factory=dict)
    """The strategy's own."""


def read_recipe(path: Path, data: Path) -> Recipe:
    """A recipe, with its input files looked for under `data`."""
    try:
        recipe = Recipe(**tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"Cannot read the recipe {path}: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {first['loc'][0]}: {first['msg']}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from error
    inputs = {name: getattr(recipe, name) for name in ("items", "interactions", "valid")}
    return recipe.model_copy(update={name: data / file for name, file in inputs.items() if file})


def parse_settings(pairs: list[str]) -> dict[str, str]:
    """The values of `--set`."""
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--set takes NAME=VALUE, not {pair!r}.")
    return dict(pair.split("=", 1) for pair in pairs)
