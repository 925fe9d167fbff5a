"""Which reader takes which file."""

from collections.abc import Sequence
from pathlib import Path

from earmark.catalog.options import FileOptions
from earmark.catalog.reading.delimited import read_delimited
from earmark.catalog.reading.headers import Role
from earmark.catalog.reading.parquet import read_parquet
from earmark.catalog.reading.records import read_records
from earmark.catalog.reading.table import Table
from earmark.catalog.reading.workbook import read_workbook
from earmark.errors import InputError

MAX_FILE_BYTES = 4 << 30

_READERS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_records),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
}
_PACKED = {".zip", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".tar"}


def read_table(path: Path, roles: Sequence[Role], options: FileOptions) -> Table:
    """The table in a file. One whose extension names no other format is delimited text."""
    suffix = path.suffix.lower()
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the file in it.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 30} GiB.")
        if suffix in _PACKED:
            raise InputError(f"{path} is an archive. Unpack it, and name the file in it.")
        return _READERS.get(suffix, read_delimited)(path, roles, options)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
