"""Users' files in; a catalogue, interactions and an account of both out."""

from earmark.catalog.options import FileOptions
from earmark.catalog.reading.items import read_items
from earmark.catalog.reading.likings import read_interactions

__all__ = ["FileOptions", "read_interactions", "read_items"]
