"""The objects of a JSON file, one at a time, whether it is an array or has one a line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..errors import RelvoteError

_SPACE = re.compile(r"[\s\ufeff]*")


def is_json(text: str) -> bool:
    return re.match(r"\s*(\{|\[\s*[{\]])", text) is not None


def read_items(text: str, source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, after the words that name it in a message."""
    decoder, start = json.JSONDecoder(), _skip(text, 0)
    in_array = text.startswith("[", start)
    start = _skip(text, start + in_array)
    number, line, counted = 0, 1, 0
    while not (text.startswith("]", start) if in_array else start == len(text)):
        number, line, counted = number + 1, line + text.count("\n", counted, start), start
        place = f"{source}, record {number}" if in_array else f"{source}, line {line}"
        try:
            item, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise RelvoteError(f"{place}: Invalid JSON: {error}.") from error
        if not isinstance(item, dict):
            raise RelvoteError(f"{place}: a record must be a JSON object, in braces.")
        yield place, item
        start = _skip(text, end)
        start = _skip(text, start + (in_array and text.startswith(",", start)))
    if in_array and _skip(text, start + 1) < len(text):
        raise RelvoteError(f"{source} goes on after its array. Give each export as a file.")


def _skip(text: str, start: int) -> int:
    match = _SPACE.match(text, start)
    assert match is not None
    return match.end()
