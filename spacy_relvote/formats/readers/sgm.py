"""The text of an ACE document, and where the annotation's offsets fall in it."""

import html
import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from ..record import Extent

# The files are not well-formed XML, and a tag may hold a line break.
_TAG = re.compile(r"<[^>]*>")
_CHARACTER = re.compile(r"(?P<space>\s+)|(?P<escape>&(?:amp|lt|gt|quot|apos);)|.", re.IGNORECASE)
_SENTENCE_END = re.compile(r"""[.!?]["')\]]*(?=\s)|\n\s*\n""")


class SgmText:
    """An `.sgm` file. ACE's offsets count every character of it that is outside a tag.

    `text` has escapes resolved and each run of whitespace as one space: the line breaks of
    wrapped text would otherwise be tokens between the arguments.
    """

    def __init__(self, content: str) -> None:
        pieces = _TAG.split(content)
        self._raw = "".join(pieces)
        self.text, self._places = _clean(self._raw)
        ends = [
            *accumulate(map(len, pieces)),
            *(match.end() for match in _SENTENCE_END.finditer(self._raw)),
        ]
        self._breaks = {self._places[end] for end in ends if end < len(self._raw)}

    def locate(self, first: int, last: int, quoted: str) -> Extent:
        """Where in `text` the characters `first` to `last`, both included, are."""
        found = self._raw[first : last + 1]
        if not 0 <= first <= last < len(self._raw) or _letters(found) != _letters(quoted):
            raise ValueError(
                f"the annotation says {quoted!r}, but characters {first} to {last} of the .sgm "
                f"file are {found[:80]!r}; use the LDC's files unchanged, line ends included"
            )
        # The offsets may take in whitespace, which would tie two sentences together.
        first += len(found) - len(found.lstrip())
        last -= len(found) - len(found.rstrip())
        if first > last:
            raise ValueError("its offsets cover only whitespace; correct them")
        return self._places[first], self._places[last] + 1

    def sentences(self, unbroken: Iterable[Extent]) -> list[Extent]:
        """Split at tags, blank lines and `.`, `!` or `?`, but never inside an `unbroken` extent."""
        inside = {place for start, end in unbroken for place in range(start + 1, end)}
        cuts = sorted({0, len(self.text), *(self._breaks - inside)})
        return [(start, end) for start, end in pairwise(cuts) if self.text[start:end].strip()]


def _clean(raw: str) -> tuple[str, list[int]]:
    """The readable text, and the place in it of each character of `raw`."""
    characters: list[str] = []
    places: list[int] = []
    for match in _CHARACTER.finditer(raw):
        places += [len(characters)] * len(match[0])
        if not match["space"]:
            characters.append(html.unescape(match[0].lower()) if match["escape"] else match[0])
        elif characters:
            characters.append(" ")
    return "".join(characters), places


def _letters(raw: str) -> str:
    return _clean(raw)[0].replace(" ", "")
