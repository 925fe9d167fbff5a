"""The files of a download, read in place from a folder, a zip or a tar archive."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl

from earmark.catalog.options import DEFAULTS, FileOptions
from earmark.catalog.reading.delimited import parse_delimited
from earmark.catalog.reading.headers import Role
from earmark.catalog.reading.table import some
from earmark.errors import InputError

_TARS = (".tar", ".tgz", ".tar.gz")


@contextmanager
def opened(download: Path, name: str) -> Iterator[IO[bytes]]:
    """The file of that name, in whichever folder of the download it lies."""
    if not download.exists():
        raise InputError(f"{download} does not exist.")
    try:
        with ExitStack() as stack:
            file = _find(download, name, stack)
            if file is None:
                raise InputError(f"{download} holds no {name}. Is it the right download?")
            yield file
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise InputError(
            f"{download} cannot be read as a folder, a zip or a tar archive: {cause}."
        ) from None


def read_columns(
    download: Path, name: str, columns: Sequence[str], options: FileOptions = DEFAULTS
) -> pl.DataFrame:
    """Some columns of a delimited file in the download, as text."""
    with opened(download, name) as file:
        table = parse_delimited(f"{download}: {name}", file, [Role("id", columns[0])], options)
    if missing := [column for column in columns if column not in table.headers]:
        raise table.error(f"it lacks the published column {some(missing)}.")
    return table.frame.select(columns)


def _find(download: Path, name: str, stack: ExitStack) -> IO[bytes] | None:
    if download.is_dir():
        here = download / name
        found = [here] if here.is_file() else sorted(download.glob(f"*/{name}"))
        if len(found) > 1:
            raise InputError(f"Several folders hold {name}: {some(found)}. Name one of them.")
        return stack.enter_context(found[0].open("rb")) if found else None
    if not zipfile.is_zipfile(download):
        return _in_tar(stack.enter_context(download.open("rb")), name, stack)
    archive = stack.enter_context(zipfile.ZipFile(download))
    members = [path for path in archive.namelist() if not path.startswith("__MACOSX/")]
    for path in members:
        if PurePosixPath(path).name == name:
            return stack.enter_context(archive.open(path))
    for path in members:
        if path.endswith(_TARS):
            return _in_tar(stack.enter_context(archive.open(path)), name, stack)
    return None


def _in_tar(file: IO[bytes], name: str, stack: ExitStack) -> IO[bytes] | None:
    archive = stack.enter_context(tarfile.open(fileobj=file))  # noqa: SIM115
    for member in archive:
        if member.isfile() and PurePosixPath(member.name).name == name:
            return archive.extractfile(member)
    return None
