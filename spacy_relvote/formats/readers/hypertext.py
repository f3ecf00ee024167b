"""The text of a Label Studio task that is HTML, and where a browser's offsets fall in it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from html.parser import HTMLParser
from typing import NamedTuple

from ..record import Extent
from .lenient import OUTSIDE

_VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "source",
    "wbr",
}
_HIDDEN = {"head", "script", "style", "title"}
_BLOCK = re.compile(r"p|div|[ou]l|li|d[dt]|h[1-6r]|t[rdh]|table|blockquote|pre|section|article")
# A browser adds these where the source leaves them out, so a path is compared without them.
_IMPLIED = re.compile(r"/(?:html|body|tbody)(?:\[1\])?(?=/|$)")
_ENDS_ITSELF = {"p", "li", "dd", "dt", "td", "th", "tr"}
# Browsers nest no deeper.
_DEEPEST = 512


class _Element(NamedTuple):
    tag: str
    path: str
    children: Counter[str]


class Hypertext(HTMLParser):
    """`text` is without tags, and has a line end between two blocks."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._open = [_Element("", "", Counter())]
        self._pieces = list[str]()
        # Where each text node starts: among the text nodes alone, and in `text`.
        self._counted_starts, self._starts = [0], [0]
        self._node_starts = {"": 0}
        self._n_counted = self._length = 0
        self._is_new_block = False
        self.feed(html.replace("\r\n", "\n"))
        self.close()
        self.text = "".join(self._pieces)

    def locate(self, start: int, end: int) -> Extent:
        """Offsets that count through all text nodes, as offsets in `text`."""
        if not 0 <= start < end:
            return OUTSIDE, OUTSIDE
        first = bisect_right(self._counted_starts, start) - 1
        last = bisect_left(self._counted_starts, end) - 1
        shifts = [self._starts[node] - self._counted_starts[node] for node in (first, last)]
        return start + shifts[0], end + shifts[1]

    def count(self, path: str, offset: int) -> int:
        """An offset in the node at an XPath, as one that counts through all text nodes."""
        start = self._node_starts.get(_IMPLIED.sub("", path).rstrip("/"))
        return OUTSIDE if start is None or offset < 0 else start + offset

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _ENDS_ITSELF and self._open[-1].tag == tag:
            self._open.pop()
        path = self._add_node(tag)
        self._is_new_block |= bool(_BLOCK.fullmatch(tag))
        if tag == "br":
            self._add_text("\n")
        elif tag not in _VOID and len(self._open) < _DEEPEST:
            self._open.append(_Element(tag, path, Counter()))

    def handle_endtag(self, tag: str) -> None:
        self._is_new_block |= bool(_BLOCK.fullmatch(tag))
        if depths := [depth for depth, each in enumerate(self._open) if each.tag == tag]:
            del self._open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        tags = [each.tag for each in self._open]
        is_before_body = not self._pieces and "body" not in tags and data.isspace()
        if _HIDDEN.isdisjoint(tags) and not (is_before_body and "html" in tags):
            self._add_node("text()")
            self._add_text(data)

    def _add_node(self, name: str) -> str:
        parent = self._open[-1]
        parent.children[name] += 1
        path = _IMPLIED.sub("", f"{parent.path}/{name}[{parent.children[name]}]")
        self._node_starts.setdefault(path, self._n_counted)
        return path

    def _add_text(self, data: str) -> None:
        if self._is_new_block and self._pieces and "\n" not in (self._pieces[-1][-1:], data[:1]):
            self._pieces.append("\n")
            self._length += 1
        self._counted_starts.append(self._n_counted)
        self._starts.append(self._length)
        self._pieces.append(data)
        self._n_counted, self._length = self._n_counted + len(data), self._length + len(data)
        self._is_new_block = False
