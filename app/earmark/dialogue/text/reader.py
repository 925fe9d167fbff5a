"""From a text to the replies that it stands for."""

from earmark.catalog.catalog import Catalog
from earmark.dialogue.actions import Action
from earmark.dialogue.phrasebook import Phrasebook
from earmark.dialogue.requests import Understanding


class Reader:
    """Reads texts about one catalogue."""

    def __init__(self, catalog: Catalog, phrasebook: Phrasebook) -> None:
        self._catalog = catalog

    def read(self, text: str, action: Action | None) -> Understanding:
        """What `text` means as a reply to `action`, or as an opening when that is None."""
        return Understanding(ignored=[text])
