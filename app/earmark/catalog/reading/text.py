"""The lines of a text file."""

from collections.abc import Iterator
from io import TextIOWrapper
from typing import IO

from earmark.errors import InputError


def lines_of(source: str, file: IO[bytes], encoding: str | None) -> Iterator[str]:
    """Each line, ending in a line feed whatever the file used, and without a byte-order mark."""
    done = 0
    try:
        with TextIOWrapper(file, encoding or "utf-8") as text:
            for line in text:
                yield line if done else line.removeprefix("\ufeff")
                done += 1
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not the name of a text encoding.") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            done += error.object[: error.start].count(b"\n")
        raise InputError(
            f"{source}, line {done + 1}: this is not {encoding or 'UTF-8'} text. Save the file as "
            "UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."
        ) from None
