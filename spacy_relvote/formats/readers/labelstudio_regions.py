"""The regions of a Label Studio annotation, in a plain text, in HTML or in paragraphs."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from pydantic import BaseModel

from ..draft import Mention
from ..offsets import reads_as_quoted
from ..record import Extent
from .hypertext import Hypertext
from .lenient import OUTSIDE, Name, Names, Offset

HTML = "hypertextlabels"
# The results that give a region its type. Of several on one region, the first here counts.
KINDS = ("labels", HTML, "paragraphlabels", "taxonomy", "choices")


class _Offsets(BaseModel):
    start: Offset
    end: Offset


class _Value(_Offsets):
    text: Name
    labels: Names
    startOffset: Offset
    endOffset: Offset
    globalOffsets: _Offsets | None = None


class Region:
    def __init__(self, key: str, result: dict[str, Any]) -> None:
        value = result["value"]
        self.key, self.target = key, str(result.get("to_name"))
        self._paths = str(value.get("start")), str(value.get("end"))
        self.is_html = result["type"] == HTML or self._paths[0].startswith("/")
        # A taxonomy gives the path from its root to each choice.
        chosen = value.get(result["type"])
        names = [each[-1] if isinstance(each, list) and each else each for each in _as_list(chosen)]
        self._value = _Value.model_validate({**value, "labels": names})

    def to_mention(self, content: Content) -> Mention:
        value, text = self._value, content.text
        # The export writes a line end in a region's text as two characters.
        quotes = [value.text.replace("\\n", "\n"), value.text] if value.text else [None]
        labels = [*filter(None, value.labels)]
        label = labels[0] if labels else None
        repair = "it has several types, and got the first" if labels[1:] else None
        options = [
            Mention(self.key, [extent], label, quote, repair=repair)
            for extent in self._extents(content)
            for quote in quotes
        ]
        if fitting := [each for each in options if reads_as_quoted(text, each)]:
            return fitting[0]
        if "\\n" in text and "\\n" in (value.text or ""):
            options[0].quote = None
        return options[0]

    def _extents(self, content: Content) -> Iterator[Extent]:
        value = self._value
        if page := content.page:
            if value.globalOffsets:
                yield page.locate(value.globalOffsets.start, value.globalOffsets.end)
            yield page.locate(
                *map(page.count, self._paths, (value.startOffset, value.endOffset), strict=True)
            )
        elif starts := content.paragraph_starts:
            ends = (value.start, value.startOffset), (value.end, value.endOffset)
            start, end = (starts[n] + by if n in starts and by >= 0 else OUTSIDE for n, by in ends)
            yield start, end
        else:
            yield value.start, value.end


class Content:
    """A field of a task's data as a plain text. Paragraphs are a line each."""

    def __init__(self, value: str | list[dict[str, Any]], *, is_html: bool) -> None:
        self.page: Hypertext | None = None
        self.paragraph_starts: dict[int, int] = {}
        if isinstance(value, list):
            lines = [each["text"] for each in value]
            self.paragraph_starts = dict(enumerate([0, *accumulate(len(n) + 1 for n in lines)]))
            self.text = "\n".join(lines)
        elif is_html:
            self.page = Hypertext(value)
            self.text = self.page.text
        else:
            self.text = value


def is_content(value: object) -> bool:
    if isinstance(value, list) and value:
        return all(isinstance(each, dict) and isinstance(each.get("text"), str) for each in value)
    return isinstance(value, str)


def is_region(result: dict[str, Any]) -> bool:
    """A choice or a taxonomy without offsets is about the whole task."""
    kind, value = result.get("type"), result.get("value")
    return kind in KINDS and isinstance(value, dict) and ("start" in value or "labels" in kind)


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
