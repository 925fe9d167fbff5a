"""A bundle: everything that one trained recommender needs to hold conversations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from earmark.catalog.catalog import Catalog
from earmark.catalog.edits import Edit, edited
from earmark.catalog.interactions import Interactions
from earmark.dialogue.engine import Engine
from earmark.dialogue.phrasebook import Phrasebook
from earmark.dialogue.strategies import Model, load_strategy


@dataclass(frozen=True, eq=False)
class Bundle:
    strategy: str
    model: Model
    catalog: Catalog
    histories: Interactions
    phrasebook: Phrasebook = field(default_factory=Phrasebook)
    origin: Mapping[str, Any] = field(default_factory=dict)
    """JSON values on where the training rows came from, such as how far a database was read."""
    hash: str = ""
    """The SHA-256 of the manifest, which covers every file. Empty until written or read."""

    def engine(self, edits: Sequence[Edit] = ()) -> Engine:
        """An engine over the bundle's catalogue, after any live edits."""
        catalog = edited(self.catalog, edits) if edits else self.catalog
        strategy = load_strategy(self.strategy, catalog, self.model)
        return Engine(catalog, strategy, self.histories, self.phrasebook)
