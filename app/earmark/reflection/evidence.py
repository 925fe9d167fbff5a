"""Everything that a person has said in one conversation, in the catalogue's row numbers."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from earmark.arrays import Mask
from earmark.catalog.catalog import Catalog

Group = tuple[int, ...]
"""Attributes of one facet, of which an item needs any one."""

Limits = Mapping[str, tuple[float, float]]
"""Per numeric column, the least and the greatest number allowed."""

_NO_LIMITS: Limits = MappingProxyType({})


class Evidence(NamedTuple):
    """An immutable record. Its methods return a new one."""

    # Hard: no strategy shows an item against these.
    required: tuple[Group, ...] = ()
    excluded: tuple[int, ...] = ()
    limits: Limits = _NO_LIMITS
    excluded_items: tuple[int, ...] = ()
    rejected_items: tuple[int, ...] = ()
    # Hard until the person takes them back.
    avoided: tuple[int, ...] = ()
    told_limits: Limits = _NO_LIMITS
    # Soft: people slip, and tags are wrong.
    volunteered: tuple[Group, ...] = ()
    picked: tuple[Group, ...] = ()
    affirmed: tuple[Group, ...] = ()
    """One attribute for each "yes"."""
    denied: tuple[int, ...] = ()
    declined: tuple[Group, ...] = ()
    """The options of each question that was answered with "none of these"."""
    unpicked: tuple[int, ...] = ()
    """Options left beside a pick, in facets where an item holds several values."""
    asked: tuple[int, ...] = ()
    """Every attribute that was put to the person, answered or not."""
    skipped_facets: tuple[int, ...] = ()

    @property
    def wanted(self) -> tuple[Group, ...]:
        return self.volunteered + self.picked + self.affirmed

    @property
    def confirmed(self) -> list[int]:
        """The wanted attributes: the thesis's P_u."""
        return list(dict.fromkeys(attribute for group in self.wanted for attribute in group))

    def eligible(self, catalog: Catalog) -> Mask:
        """(items,) a new mask of the items that may be shown at all."""
        mask = ~catalog.hidden
        for group in self.required:
            mask &= catalog.holds_any(group)
        if self.excluded or self.avoided:
            mask &= ~catalog.holds_any(self.excluded + self.avoided)
        for name, (least, greatest) in (*self.limits.items(), *self.told_limits.items()):
            numbers = catalog.numbers[name]
            mask &= (numbers >= least) & (numbers <= greatest)
        if self.excluded_items or self.rejected_items:
            mask[np.array(self.excluded_items + self.rejected_items)] = False
        return mask

    def candidates(self, catalog: Catalog, *, heed_no: bool = False) -> Mask:
        """(items,) the eligible items that hold what is wanted: the papers' V_cand."""
        mask = self.eligible(catalog)
        for group in self.wanted:
            mask &= catalog.holds_any(group)
        if heed_no:
            mask &= ~catalog.holds_any(sum(self.declined, self.denied))
        return mask

    def settled(self, catalog: Catalog) -> Mask:
        """(attributes,) those that were put to the person, or whose answer is known."""
        settled = [*self.asked, *self.avoided, *self.excluded]
        for group in self.wanted:
            facet = catalog.facet_of.item(group[0])
            settled += (
                group if catalog.facets[facet].kind == "multi" else catalog.members[facet].tolist()
            )
        mask = np.zeros(len(catalog.attributes), np.bool_)
        mask[np.array(settled, np.intp)] = True
        return mask

    def forgetting(self, attributes: Iterable[int]) -> "Evidence":
        """Without anything that the person said about these attributes."""
        gone = set(attributes)
        if not (gone and (self.avoided or self.asked or self.wanted)):
            return self

        def kept(group: Group) -> Group:
            return tuple(one for one in group if one not in gone)

        return self._replace(
            avoided=kept(self.avoided),
            denied=kept(self.denied),
            unpicked=kept(self.unpicked),
            volunteered=tuple(filter(None, map(kept, self.volunteered))),
            picked=tuple(filter(None, map(kept, self.picked))),
            affirmed=tuple(filter(None, map(kept, self.affirmed))),
            declined=tuple(filter(None, map(kept, self.declined))),
        )

    def telling(self, catalog: Catalog, want: Sequence[int], avoid: Sequence[int]) -> "Evidence":
        """With volunteered wishes, which replace earlier words on the same attributes.

        Where an item holds one value, they replace the earlier wishes in that facet too.
        """
        facets = {catalog.facet_of[one] for one in want if catalog.facet(one).kind != "multi"}
        outdated = [one for one in self.confirmed if catalog.facet_of[one] in facets]
        rest = self.forgetting([*want, *avoid, *outdated])
        return rest._replace(
            volunteered=rest.volunteered + wishes(catalog, want),
            avoided=(*rest.avoided, *avoid),
        )

    def picking(self, catalog: Catalog, shown: Sequence[int], picks: Sequence[int]) -> "Evidence":
        """With the answer to a question that showed options."""
        if not picks:
            return self._replace(declined=(*self.declined, tuple(shown)))
        facets = {catalog.facet_of[one] for one in picks if catalog.facet(one).kind == "multi"}
        picked = set(picks)
        left = [
            one
            for one, facet in zip(shown, catalog.facet_of[list(shown)].tolist(), strict=True)
            if facet in facets and one not in picked
        ]
        return self._replace(
            picked=self.picked + wishes(catalog, picks), unpicked=(*self.unpicked, *left)
        )


def by_facet(catalog: Catalog, attributes: Iterable[int]) -> tuple[Group, ...]:
    """The attributes, in one group per facet."""
    groups: dict[int, list[int]] = {}
    for attribute in attributes:
        groups.setdefault(catalog.facet_of.item(attribute), []).append(attribute)
    return tuple(map(tuple, groups.values()))


def wishes(catalog: Catalog, attributes: Iterable[int]) -> tuple[Group, ...]:
    """Picks as groups: any of them where an item holds one value, else each of them."""
    groups: list[Group] = []
    for group in by_facet(catalog, attributes):
        several = catalog.facet(group[0]).kind == "multi"
        groups += [(one,) for one in group] if several else [group]
    return tuple(groups)
