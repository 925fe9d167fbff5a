"""The thesis's preparation of attributes (section 4.1.1): synonyms, a cut-off and parents."""

from pathlib import Path

import polars as pl

from earmark.catalog.options import DEFAULTS
from earmark.catalog.reading.formats import read_table
from earmark.catalog.reading.headers import Role, comparable
from earmark.catalog.reading.table import quoted, some
from earmark.catalog.reading.values import coded, without_placeholders

NO_PARENT = "other"


def read_mapping(path: Path, target: str) -> dict[str, str | None]:
    """A table of `attribute` and `target`, keyed by the attribute's comparable form."""
    table = read_table(path, [Role("id", "attribute"), Role("name", target)], DEFAULTS)
    headers = {comparable(header): header for header in table.headers}
    if not {"attribute", target} <= headers.keys():
        found = some(map(quoted, table.headers))
        raise table.error(f"its header must name 'attribute' and {target!r}, not {found}.")
    attributes, targets = table[headers["attribute"]], table[headers[target]]
    mapping: dict[str, str | None] = {}
    for attribute, to in zip(attributes, targets, strict=True):
        if attribute is not None:
            earlier = mapping.setdefault(comparable(attribute), to)
            if comparable(earlier or "") != comparable(to or ""):
                raise table.error(
                    f"{quoted(attribute)} has two entries, {earlier!r} and {to!r}. Keep one.",
                    (attributes == attribute) & targets.eq_missing(to),
                )
    return mapping


def merged(labels: pl.DataFrame, synonyms: dict[str, str | None]) -> pl.DataFrame:
    """Distinct pairs of item and value, each value in one spelling or replaced by its synonym."""
    values = labels["value"].str.strip_chars()
    renamed = {value: _synonym(value, synonyms) for value in values.drop_nulls().unique()}
    # The bar separates values in the files that are written.
    values = values.replace_strict(renamed, return_dtype=pl.String).cast(pl.String)
    labels = labels.with_columns(without_placeholders(values.str.replace_all(r"\|", "/")))
    labels = labels.drop_nulls()
    spellings, codes = coded(labels["value"])
    spelled = pl.Series("value", spellings, pl.String).gather(codes)
    return labels.with_columns(spelled).unique(maintain_order=True)


def frequent(labels: pl.DataFrame, min_items: int, most: int | None) -> pl.DataFrame:
    """The pairs whose value enough items hold, among the `most` commonest values."""
    counts = labels.group_by("value").len().filter(pl.col("len") >= min_items)
    kept = counts.sort("len", "value", descending=[True, False])[:most]
    return labels.join(kept, "value", "semi", maintain_order="left")


def with_facets(
    labels: pl.DataFrame, parents: dict[str, str | None] | None, facet: str
) -> pl.DataFrame:
    """Add the column `facet`: each value's parent, or one name for all when there are none."""
    if parents is None:
        return labels.with_columns(facet=pl.lit(facet))
    named = [parents.get(comparable(value)) or NO_PARENT for value in labels["value"]]
    spellings, codes = coded(pl.Series(named))
    return labels.with_columns(pl.Series("facet", spellings).gather(codes))


def _synonym(value: str, synonyms: dict[str, str | None]) -> str | None:
    """Follow a chain of synonyms to its end. A ring ends at its first name in sorted order."""
    chain: list[str] = []
    while comparable(value) in synonyms:
        to = synonyms[comparable(value)]
        if to is None:
            return None
        if to in chain:
            return min(chain[chain.index(to) :])
        chain.append(value := to)
    return value
