"""Telling a file's format from its content."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..errors import RelvoteError
from .items import is_json
from .lines import Row
from .readers import FILE_READERS, FORMATS, JSON_READERS, doccano, jsonl, table, xmi
from .rows import ROW_FORMATS, find_row_format, read_objects
from .sources import Source, is_archive

# A file with such a name that cannot be read is a fault, even among others in a folder.
_DATA_SUFFIXES = (*ROW_FORMATS, ".txt")
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_N_ITEMS_SAMPLED = 100


def recognise(source: Source) -> str | None:
    if explain_unread(source):
        return "xmi" if xmi.recognises(source) else None
    for name, reader in FILE_READERS.items():
        if reader.recognises(source):
            return name
    if find_row_format(source) == "csv":
        return "table" if table.recognises(source) else None
    rows = []
    for row in _sample(source):
        rows.append(row)
        for name, reader in JSON_READERS.items():
            if reader.recognises(row.values) and not (name == "jsonl" and source.settings.fields):
                return name
    items = [row.values for row in rows if not row.fault]
    if any(map(jsonl.resembles, items)) and not any(each.get("relations") for each in items):
        return "table" if any("triples" in each for each in items) else "jsonl"
    if items and all(map(doccano.is_untouched, items)):
        return "doccano"
    if table.recognises(source):
        return "table"
    # Reading it will say what is wrong.
    return "jsonl" if not items and source.suffix in _DATA_SUFFIXES and _has_fault(source) else None


def recognise_among_others(source: Source) -> str | None:
    try:
        name = recognise(source)
        return None if name == "table" and source.suffix not in _DATA_SUFFIXES else name
    except RelvoteError:
        # Reading it will say what is wrong, and `--skip-bad` can pass over it.
        return "jsonl" if source.suffix in _DATA_SUFFIXES else None


def require_format(source: Source) -> str:
    if (format := recognise(source)) is not None:
        return format
    if reason := explain_unread(source):
        raise RelvoteError(f"{source.name}: {reason}.")
    if source.read_start().strip() in ("", "[]"):
        raise RelvoteError(f"{source.name} is empty.")
    advice = ""
    if find_row_format(source) != "csv" or source.suffix in _DATA_SUFFIXES:
        try:
            table.check(source)
        except RelvoteError as error:
            advice = f" As a table: {error}"
    raise RelvoteError(
        f"{source.name} is not in a format that can be recognised.{advice} To see where it departs "
        f"from a format, give --format one of {', '.join(FORMATS)}."
    )


def explain_unread(source: Source) -> str | None:
    """What to do with a file that may well be a corpus, but is not read where it is."""
    if is_archive(source.path):
        return "it is an archive, which is read only if " + (
            "it is named itself" if isinstance(source.path, Path) else "it is unpacked"
        )
    if source.suffix == ".ser":
        return "it is INCEpTION's own; export with WebAnno TSV 3 or XMI as the secondary format"
    return "it is a workbook; save its sheet as CSV" if source.suffix in _WORKBOOKS else None


def _sample(source: Source) -> Iterator[Row]:
    with suppress(RelvoteError):
        yield from islice(read_objects(source), _N_ITEMS_SAMPLED)


def _has_fault(source: Source) -> bool:
    if find_row_format(source) == "jsonl" and not is_json(source.read_start()):
        return False
    try:
        return any(row.fault for row in islice(read_objects(source), 1))
    except RelvoteError:
        return True
