"""CSV and TSV as people save them: the header may have lines above it, and any separator."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ..errors import RelvoteError
from .fields import Fields, name_key
from .lines import MAX_RECORD_CHARACTERS, Row, find_fault, number_lines, read_pieces
from .record import error_context
from .sources import Source

_SEPARATORS = ",;\t|"
# The separator of a table with one column, whose texts may hold any of the others.
_NO_SEPARATOR = "\x1f"
_HINT = re.compile(r'"?sep=(.)', re.IGNORECASE)
_N_LINES_ABOVE, _N_LINES_SAMPLED, _LONGEST_HEADER = 50, 200, 100_000

Line = tuple[int, str]


@dataclass
class _Layout:
    separator: str
    header: list[str]
    # The header's place among the lines, which is -1 if the columns have only numbers.
    position: int
    is_padded: bool
    # Quotes stand inside unquoted cells, so the program that wrote the file quotes nothing.
    has_bare_quotes: bool = False
    # Each row ends in a separator, though the header does not.
    has_open_end: bool = False

    def split(self, line: str) -> list[str]:
        cells = line.rstrip("\r\n").split(self.separator)
        return [cell.lstrip(" ") for cell in cells] if self.is_padded else cells


def read_delimited(source: Source, fields: Fields) -> Iterator[Row]:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    encoding = source.settings.encoding
    with source.open_text() as file:
        lines, head = number_lines(read_pieces(file)), list[Line]()
        for line in islice(lines, _N_LINES_SAMPLED):
            head.append(line)
            if len(line[1]) > _LONGEST_HEADER:
                break
        with error_context(source.name):
            layout = _find_layout([line for _, line in head], fields, encoding)
            columns = fields.locate_all(layout.header)
        header = [name.strip() for name in layout.header]
        number = 0
        for start, text, cells in _read_cells(chain(head[layout.position + 1 :], lines), layout):
            fault = find_fault(text, encoding)
            if not fault and cells is not None and _is_filler(cells, header, layout):
                continue
            number, place = number + 1, f"{source.name}, line {start}"
            if cells is None:
                yield Row(place, number, {}, fault or "its quotes do not pair up")
            elif fault := fault or _find_overflow(cells, layout, columns):
                yield Row(place, number, {}, fault)
            else:
                yield Row(
                    place, number, {r: cells[n] for r, n in columns.items() if n < len(cells)}
                )


def _is_filler(cells: list[str], header: list[str], layout: _Layout) -> bool:
    """An empty row, the end of a code fence, or the header again, as in files that were joined."""
    first = cells[0].strip().lstrip("\ufeff")
    if not first and not "".join(cells).strip():
        return True
    if first.startswith("```") and len(cells) == 1 < len(header):
        return True
    is_named = layout.position >= 0 and first == header[0]
    return is_named and [cell.strip() for cell in cells[1:]] == header[1:]


def _find_overflow(cells: list[str], layout: _Layout, columns: dict[str, int]) -> str | None:
    """A separator in an unquoted text moves the cells after it."""
    width = len(layout.header)
    if len(cells) <= width:
        return None
    is_open = layout.has_open_end and len(cells) == width + 1
    if "".join(cells[width if is_open else max(columns.values()) + 1 :]).strip():
        return (
            f"it has {len(cells)} cells, and the header {width}. Put a text that holds "
            f"{layout.separator!r} in quotes"
        )
    return None


def _find_layout(lines: list[str], fields: Fields, encoding: str | None) -> _Layout:
    """The header is the first of the lines that name the most roles."""
    filled = [(n, line) for n, line in enumerate(lines) if line.strip()][:_N_LINES_ABOVE]
    hint = _HINT.match(filled[0][1]) if filled else None
    if not (filled := filled[bool(hint) :]):
        raise RelvoteError("it is empty")
    usual = Fields(fields.usual, {r: n for r, n in fields.given.items() if not n.isdecimal()})
    options = []
    for position, line in filled:
        for separator in hint[1] if hint else _SEPARATORS:
            cells = next(csv.reader([line[:_LONGEST_HEADER]], **_dialect(separator, True)))
            n_roles, is_plain = len(usual.candidates(cells)), not line.startswith("#")
            # Without a known name, the header is the first line that is as full as the next.
            fullness = 0 if n_roles else min(2, sum(bool(name_key(cell)) for cell in cells))
            rank = n_roles, is_plain, fullness, -position, len(cells)
            options.append((rank, _Layout(separator, cells, position, f"{separator} " in line)))
    (n_roles, *_), layout = max(options, key=lambda option: option[0])
    fault = find_fault(lines[layout.position], encoding)
    if fault and fields.missing(fields.candidates(layout.header)):
        raise RelvoteError(fault)
    if not n_roles and len(usual.given) < len(fields.given):
        layout.position -= 1
        layout.is_padded = False
    if len(layout.header) == 1:
        layout.separator = _NO_SEPARATOR
    rows = [layout.split(line) for line in lines[layout.position + 1 :] if line.strip()]
    width = len(layout.header)
    layout.has_open_end = all(not row[-1].strip() for row in rows if len(row) >= width)
    cells = [cell for row in rows if len(row) == width for cell in row]
    layout.has_bare_quotes = layout.separator == "\t" and any(
        '"' in cell.strip().strip('"').replace('""', "") for cell in cells
    )
    return layout


def _dialect(separator: str, is_padded: bool) -> dict:
    return {"delimiter": separator, "skipinitialspace": is_padded and separator != " "}


def _read_cells(
    lines: Iterator[Line], layout: _Layout
) -> Iterator[tuple[int, str, list[str] | None]]:
    """The first line, the text and the cells of each row. A row that is spoilt has no cells."""
    returned: deque[Line] = deque()
    taken: list[Line] = []

    def follow() -> Iterator[str]:
        yield taken[0][1]
        while line := returned.popleft() if returned else next(lines, None):
            taken.append(line)
            yield line[1]

    dialect = _dialect(layout.separator, layout.is_padded)
    while first := returned.popleft() if returned else next(lines, None):
        number, line = first
        if '"' not in line:
            yield number, line, layout.split(line)
            continue
        taken[:] = [first]
        try:
            cells = next(csv.reader(follow(), strict=True, **dialect))
        except csv.Error:
            cells = None
        if cells is None or _quotes_are_text(line, cells, len(taken), layout):
            returned.extendleft(reversed(taken[1:]))
            cells = layout.split(line)
            is_whole = len(cells) == len(layout.header) and line.count('"') % 2 == 0
            is_plain = layout.separator in ("\t", _NO_SEPARATOR)
            yield number, line, cells if is_whole or is_plain else None
        else:
            yield number, "".join(text for _, text in taken), cells


def _quotes_are_text(line: str, cells: list[str], n_lines: int, layout: _Layout) -> bool:
    """Whether a row of TSV that could be read as quoted is better read as it stands."""
    if layout.separator != "\t" or line.count("\t") + 1 != len(layout.header):
        return False
    if n_lines == 1:
        return layout.has_bare_quotes and '""' not in line
    # The quotes would swallow the next rows, with their tabs.
    return any("\t" in cell for cell in cells) or len(cells) > len(layout.header)
