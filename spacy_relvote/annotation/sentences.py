"""Finding the sentences around spans, and the places where a text can be cut."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

import numpy as np
from spacy.tokens import Doc, Span


class Sentences:
    """A Doc without sentence boundaries is one sentence. `edges` has the starts, and the end."""

    def __init__(self, doc: Doc) -> None:
        self._doc = doc
        starts = np.flatnonzero(doc.to_array("SENT_START") == 1).tolist()
        self.edges = sorted({0, *starts, len(doc)})

    def has_edge(self, token: int) -> bool:
        return self.edges[bisect_left(self.edges, token)] == token

    def number(self, token: int) -> int:
        return bisect_right(self.edges, token) - 1

    def around(self, spans: Sequence[Span], margin: int) -> Span:
        """The sentences that hold the spans, up to `margin` tokens outside them."""
        start, end = extent_of(spans)
        first = self.edges[self.number(start)]
        last = self.edges[bisect_left(self.edges, end)]
        return self._doc[max(first, start - margin) : min(last, end + margin)]


def extent_of(spans: Sequence[Span]) -> tuple[int, int]:
    return min(span.start for span in spans), max(span.end for span in spans)


def free_edges(edges: Sequence[int], extents: Iterable[tuple[int, int]]) -> list[int]:
    """Those of the sorted edges that lie inside none of the extents."""
    inside: set[int] = set()
    for start, end in extents:
        inside.update(edges[bisect_right(edges, start) : bisect_left(edges, end)])
    return [edge for edge in edges if edge not in inside]
