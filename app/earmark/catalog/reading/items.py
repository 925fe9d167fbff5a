"""An items file, as a catalogue."""

from pathlib import Path

import polars as pl

from earmark.catalog.catalog import Catalog
from earmark.catalog.options import DEFAULTS, FileOptions
from earmark.catalog.reading.columns import Columns
from earmark.catalog.reading.formats import read_table
from earmark.catalog.reading.headers import Role, comparable, words
from earmark.catalog.reading.table import ROW, Table, counted, positions, quoted, some


def read_items(path: Path, options: FileOptions = DEFAULTS) -> tuple[Catalog, list[str]]:
    """The catalogue in a file, and sentences on what was made of its columns and rows."""
    id_role, name_role = Role.of("id", options), Role.of("name", options)
    table = read_table(path, [id_role, name_role], options)
    id_column, name_column = _identity(table, id_role, name_role)
    table.drop(table[id_column].is_null(), f"no {id_column}.")

    for name in options.ignore_column:
        if comparable(name) not in table.ignored:
            table.note(f"--ignore-column names {quoted(name)}, which this file does not have.")

    ids = table[id_column].unique(maintain_order=True)
    items = positions(table[id_column], ids)
    columns = Columns(table, items.to_numpy(), options)
    names = columns.per_item(table[name_column])
    if len(ids) < len(table):
        _check_repeats(table, id_column, table[name_column], names.gather(items))
    columns.add_all([name for name in table.headers if name not in (id_column, name_column)])
    catalog = Catalog.build(
        ids.to_list(),
        names.fill_null(ids).to_list(),
        columns.facets,
        columns.numbers,
        columns.details,
    )

    if not catalog.facets:
        table.note("No column makes a question, so conversations can only recommend.")
    elif bare := ids.filter(pl.Series(catalog.sizes == 0)).to_list():
        table.note(
            f"Kept {counted(len(bare), 'item')} with no attribute ({some(map(quoted, bare))})."
        )
    summary = (
        f"{table.source}: {counted(len(catalog), 'item')}, with "
        f"{counted(len(catalog.attributes), 'attribute')} "
        f"in {counted(len(catalog.facets), 'facet')}."
    )
    return catalog, [summary, *table.notes]


def _identity(table: Table, id_role: Role, name_role: Role) -> tuple[str, str]:
    """The columns of ids and of names. Either stands in for the other."""
    ids = [name for name in table.find(id_role) if table[name].count()]
    names = [name for name in table.find(name_role) if table[name].count()]
    if not ids and id_role.given is None:
        first = table.headers[0]
        if words(first)[-1:] == ["id"] and table[first].drop_nulls().is_unique().all():
            ids = [first]
        ids = [name for name in [*ids, *names] if table[name].count()]
    if not ids:
        raise table.lacks(id_role, "item ids")
    name = names[0] if names else ids[0]
    if name == ids[0]:
        table.note(
            f"{name}: the items' ids and names. --id-column and --name-column choose others."
        )
    else:
        table.note(f"{ids[0]}: the items' ids.")
        table.note(f"{name}: the items' names.")
    return ids[0], name


def _check_repeats(table: Table, id_column: str, names: pl.Series, first_names: pl.Series) -> None:
    """Rows with one id are one item, as a product's variants are, unless their names differ."""
    ids = table[id_column]
    for at in (names != first_names).arg_true():
        if comparable(names[at]) != comparable(first_names[at]):
            earlier = table[ROW].filter((ids == ids[at]) & names.is_not_null())[0]
            raise table.error(
                f"the id {quoted(ids[at])} is {quoted(names[at])} here and "
                f"{quoted(first_names[at])} in row {earlier}. Give each item its own id, or name "
                "another column with --id-column.",
                table[ROW] == table[ROW][at],
            )
    table.note(
        f"Merged {table.rows(~ids.is_first_distinct())} into earlier rows with the same id; "
        "each such item has the values of all its rows."
    )
