"""The native format: JSON Lines, a record a line."""

from collections.abc import Iterable, Iterator

from .record import Record, reading


def recognises(text: str) -> bool:
    return text.lstrip().startswith("{")


def read(text: str, source: str) -> Iterator[Record]:
    # Not `splitlines`: a JSON string may hold the other characters that it splits on.
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            with reading(f"{source}, line {number}"):
                yield Record.model_validate_json(line)


def write(records: Iterable[Record]) -> bytes:
    lines = (record.model_dump_json(exclude_none=True) + "\n" for record in records)
    return "".join(lines).encode()
