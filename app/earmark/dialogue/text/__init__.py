"""Reading a person's own words as replies."""

from earmark.dialogue.text.reader import Reader

__all__ = ["Reader"]
