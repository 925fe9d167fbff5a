"""Outside ids, kept apart from row numbers."""

from collections.abc import Iterable, Iterator


class Vocabulary:
    """Distinct text ids, numbered in the order given."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = list(ids)
        self._rows = dict(zip(self.ids, range(len(self.ids)), strict=True))
        if len(self._rows) != len(self.ids):
            raise ValueError("the ids of a vocabulary must be distinct")

    def extended(self, ids: Iterable[str]) -> "Vocabulary":
        """A vocabulary with new ids after these. Copying is far quicker than hashing them again."""
        longer = Vocabulary([])
        longer.ids, longer._rows = self.ids.copy(), self._rows.copy()
        for key in ids:
            longer._rows[key] = len(longer.ids)
            longer.ids.append(key)
        return longer

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def row(self, key: str) -> int | None:
        """The id's row number, or None when it is unknown."""
        return self._rows.get(key)

    def rows(self, keys: Iterable[str]) -> list[int]:
        """The row numbers of those ids that are known."""
        return [row for row in map(self._rows.get, keys) if row is not None]
