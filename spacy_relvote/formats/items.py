"""The objects of a JSON file, one at a time, whether it is an array or has one a line."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import chain, count
from typing import Any

from ..errors import RelvoteError
from . import lines
from .lines import Row, find_fault, number_lines, read_pieces
from .sources import Source

# Comments and code fences, which come along when JSON is copied.
_REMARK = r"(?://|#|```)[^\r\n]*+"
_GAP = re.compile(rf"(?:[\s\ufeff]++|{_REMARK})*+")
_BLOCK = 2**16


def is_json(start: str) -> bool:
    """Whether a text that starts so holds objects."""
    return re.match(rf"{_GAP.pattern}(\{{|\[\s*[{{\]])", start) is not None


def read_items(source: Source) -> Iterator[Row]:
    with source.open_text() as file:
        pieces, head, content = read_pieces(file), list[str](), list[str]()
        for piece in pieces:
            head.append(piece)
            if not _GAP.fullmatch(piece):
                content.append(piece.strip("\ufeff").rstrip())
            if len(content) == 2 or len(piece) > _BLOCK:
                break
        first, second = (*content, "", "")[:2]
        is_indented = first.endswith(("{", "[", ",")) and not second.startswith("{")
        read = _read_stream if is_indented or first.lstrip().startswith("[") else _read_lines
        yield from read(chain(head, pieces), source)


def parse_value(text: str) -> Any:
    """JSON, or what Python prints for the same data. No code is run."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        try:
            with warnings.catch_warnings(action="ignore"):
                return json.loads(json.dumps(ast.literal_eval(text.strip())))
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            raise ValueError(_describe(error)) from error


def _describe(error: Exception) -> str:
    return f"Invalid JSON ({getattr(error, 'msg', error)})"


def _to_row(place: str, number: int, value: Any) -> Row:
    if isinstance(value, dict):
        return Row(place, number, value)
    return Row(place, number, {}, "it is not a JSON object, in braces")


def _read_lines(pieces: Iterator[str], source: Source) -> Iterator[Row]:
    for number, line in number_lines(pieces):
        if not line.startswith("{") and _GAP.fullmatch(line):
            continue
        place = f"{source.name}, line {number}"
        if fault := find_fault(line, source.settings.encoding):
            yield Row(place, number, {}, fault)
            continue
        try:
            values = [parse_value(line.lstrip("\ufeff").rstrip().removesuffix(","))]
        except ValueError as error:
            # Joining files that lack their last line end leaves two objects on a line.
            try:
                values = [row.values for row in _read_stream(iter([line]), source)]
            except RelvoteError:
                values = []
            if not values or not all(values):
                yield Row(place, number, {}, str(error))
                continue
        for value in values:
            yield _to_row(place, number, value)


class _Buffer:
    """The part of a text from the record that is being read."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self.pieces, self.text, self.start, self.n_lines = pieces, "", 0, 0

    def extend(self) -> bool:
        """At least double what is left, if the file has more."""
        parts, size = [rest := self.text[self.start :]], 0
        for piece in self.pieces:
            parts.append(piece)
            if (size := size + len(piece)) > max(len(rest), _BLOCK):
                break
        if size:
            self.n_lines += self.text.count("\n", 0, self.start)
            self.text, self.start = "".join(parts), 0
        return size > 0

    def peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        while gap := _GAP.match(self.text, self.start):
            self.start = gap.end()
            if self.start < len(self.text) or not self.extend():
                break
        return self.text[self.start : self.start + 1]

    def take(self, mark: str) -> bool:
        is_next = self.peek() == mark
        self.start += is_next
        return is_next

    def decode(self, decoder: json.JSONDecoder) -> tuple[Any, str]:
        """The next value, and its text."""
        while True:
            try:
                value, end = decoder.raw_decode(self.text, self.start)
            except (ValueError, RecursionError) as error:
                if len(self.text) - self.start < lines.MAX_RECORD_CHARACTERS and self.extend():
                    continue
                line = self.n_lines + getattr(error, "lineno", 1)
                raise ValueError(f"{_describe(error)} at line {line}") from error
            start, self.start = self.start, end
            return value, self.text[start:end]


def _read_stream(pieces: Iterator[str], source: Source) -> Iterator[Row]:
    """Arrays, or objects of several lines. After a fault in the syntax, nothing can be trusted."""
    buffer, decoder, in_array = _Buffer(pieces), json.JSONDecoder(), False
    for number in count(1):
        while buffer.take("]" if in_array else "["):
            in_array = not in_array
        place = f"{source.name}, record {number}"
        if not buffer.peek():
            if in_array:
                raise RelvoteError(f"{place}: the file ends inside its array. It was cut short.")
            return
        try:
            value, text = buffer.decode(decoder)
        except ValueError as error:
            raise RelvoteError(f"{place}: {error}.") from error
        fault = find_fault(text, source.settings.encoding)
        yield Row(place, number, {}, fault) if fault else _to_row(place, number, value)
        buffer.take(",")
