"""The lines of a text of any size, and the rows that are read from them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any, NamedTuple

MAX_RECORD_CHARACTERS = 64 * 1024**2

_UNDECODED = re.compile("[\udc80-\udcff]")


class Row(NamedTuple):
    """A record, or the `fault` that kept it from being read.

    Its `number` is its line in JSON Lines, and elsewhere counts the records from 1.
    """

    place: str
    number: int
    values: dict[str, Any]
    fault: str | None = None


def read_pieces(file: IO[str]) -> Iterator[str]:
    """The lines with their ends. One that is too long to hold comes in several pieces."""
    return iter(partial(file.readline, MAX_RECORD_CHARACTERS), "")


def number_lines(pieces: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Each line after its number. Of one that is too long, there is only the first piece."""
    for number, line in enumerate(pieces, start=1):
        yield number, line
        while len(line) >= MAX_RECORD_CHARACTERS and not line.endswith(("\n", "\r")):
            line = next(pieces, "")


def find_undecoded(text: str) -> int | None:
    """Where the first byte is that `Source.open_text` could not decode."""
    match = None if text.isascii() else _UNDECODED.search(text)
    return match.start() if match else None


def find_fault(text: str, encoding: str | None) -> str | None:
    """Why the text of a record cannot be used, if it cannot."""
    if len(text) >= MAX_RECORD_CHARACTERS:
        return f"it has over {MAX_RECORD_CHARACTERS:,} characters"
    return None if find_undecoded(text) is None else describe_undecoded(encoding)


def describe_undecoded(encoding: str | None) -> str:
    return (
        f"not {encoding or 'UTF-8'}. Name the file's encoding with --encoding, such as "
        "cp1252, shift_jis or gb18030"
    )
