"""A document that is given as passages, each with its offset in the whole."""

from bisect import bisect_right
from collections.abc import Iterable

from ..record import Extent

_LONGEST_GAP = 16


class Passages:
    """The text keeps the file's offsets, unless passages overlap or lie far apart."""

    def __init__(self, passages: Iterable[tuple[int, str]]) -> None:
        ordered = sorted((each for each in passages if each[1]), key=lambda each: each[0])
        self._offsets = [offset for offset, _ in ordered]
        self._texts = [text for _, text in ordered]
        self._starts, pieces, end = list[int](), list[str](), 0
        # A title and its abstract read as in PubTator. Among more, some are headings.
        filler = " " if len(ordered) <= 2 else "\n"
        for offset, text in ordered:
            gap = min(offset - end, _LONGEST_GAP) if offset >= end else bool(pieces)
            pieces += [filler * gap, text]
            self._starts.append(end + gap)
            end += gap + len(text)
        self.text = "".join(pieces)

    def locate(self, start: int, end: int, quote: str | None) -> Extent:
        """A stretch of the file in `text`. Its offsets count bytes if the quote says so."""
        if (number := bisect_right(self._offsets, start) - 1) < 0:
            return start, end
        text, offset, origin = self._texts[number], self._offsets[number], self._starts[number]
        start, end = start - offset, end - offset
        if quote and text[start:end] != quote:
            encoded = text.encode(errors="replace")
            if encoded[start:end] == quote.encode(errors="replace"):
                start = len(encoded[:start].decode(errors="ignore"))
                end = start + len(quote)
        return origin + start, origin + end
