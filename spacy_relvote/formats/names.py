"""Finding a name in a text, for the files that give no offsets."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from .offsets import compose, is_whole
from .record import Extent

# A name that stands more often than this in one text is a common word.
_MOST_PLACES = 100
_LONGEST_NAME = 2000
_ALIKE = ("'\u2018\u2019`", '"\u201c\u201d', "-\u2010\u2011\u2013\u2014")
_CLASSES = {mark: f"[{marks}]" for marks in _ALIKE for mark in marks}


def find_name(text: str, name: str) -> tuple[list[Extent], bool]:
    """The places where the name stands as whole words, and whether it is spelt the same there.

    If it stands nowhere as it is, letter case, spacing, underscores and the form of accents,
    quotes and dashes may differ.
    """
    if not (name := name.strip()) or len(name) > max(_LONGEST_NAME, len(text)):
        return [], False
    if found := _whole(text, _find_exactly(text, name)):
        return found, True
    if len(name) > _LONGEST_NAME or not (pattern := _loose_pattern(name)):
        return [], False
    found = _whole(text, (each.span() for each in re.finditer(pattern, text, re.IGNORECASE)))
    return found, all(compose(text[start:end]) == compose(name) for start, end in found)


def _whole(text: str, extents: Iterator[Extent]) -> list[Extent]:
    return [*islice((each for each in extents if is_whole(text, *each)), _MOST_PLACES)]


def _find_exactly(text: str, name: str) -> Iterator[Extent]:
    start = text.find(name)
    while start >= 0:
        yield start, start + len(name)
        start = text.find(name, start + len(name))


def _loose_pattern(name: str) -> str:
    words = re.findall(r"[^\W_]+|[^\w\s]", compose(name))
    return r"[\s_]*+".join("".join(map(_loose_letter, word)) for word in words)


def _loose_letter(letter: str) -> str:
    apart = unicodedata.normalize("NFD", letter)
    if apart != letter:
        return f"(?:{re.escape(letter)}|{re.escape(apart)})"
    return _CLASSES.get(letter) or re.escape(letter)
