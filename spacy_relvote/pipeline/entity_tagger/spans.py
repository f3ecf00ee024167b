"""Which spans the tagger judges, and which of them it keeps."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ...arrays.keys import Array
from ...arrays.ragged import RaggedArray
from ...pairs.tokens import Tokens

# A span is judged if its first token is this likely to start one, and its last to end one.
_LEAST_EDGE = 0.02
# Training also judges every span up to this length, since it soon learns its own data's edges.
_ALL_UP_TO = 4


class Found(NamedTuple):
    """A span of the clean tokens, counted through the batch. Labels count from 0."""

    start: int
    end: int
    label: int
    score: float


def propose_spans(tokens: Tokens, edges: Array, longest: int) -> tuple[Array, Array]:
    """Starts and ends of the likely spans within sentences, from (tokens, 2) probabilities."""
    starts, lasts = (np.flatnonzero(column >= _LEAST_EDGE) for column in edges.T)
    limits = np.minimum(tokens.sentence_ends[tokens.sentences[starts]], starts + longest)
    partners = RaggedArray.ranges(np.searchsorted(lasts, starts), np.searchsorted(lasts, limits))
    return starts[partners.rows], lasts[partners.values] + 1


def short_spans(tokens: Tokens) -> tuple[Array, Array]:
    limits = np.minimum(tokens.sentence_ends[tokens.sentences], tokens.index + _ALL_UP_TO)
    lasts = RaggedArray.ranges(tokens.index, limits)
    return lasts.rows, lasts.values + 1


def choose_spans(
    starts: Array,
    ends: Array,
    probabilities: Array,
    *,
    threshold: float,
    is_nested: bool,
    taken: set[int],
) -> list[Found]:
    """The spans that are entities with a probability of `threshold`, in text order.

    Unless they may nest, a span gives way to a surer one, and to the `taken` tokens.
    """
    likely = np.flatnonzero(1 - probabilities[:, 0] >= threshold)
    labels = probabilities[likely, 1:].argmax(axis=1)
    columns = starts[likely], ends[likely], labels, probabilities[likely, labels + 1]
    found = [*map(Found, *(each.tolist() for each in columns), strict=True)]
    if is_nested:
        return found
    kept = []
    for span in sorted(found, key=lambda span: -span.score):
        if taken.isdisjoint(own := range(span.start, span.end)):
            taken.update(own)
            kept.append(span)
    return sorted(kept)


def make_spans(
    docs: Sequence[Doc], tokens: Tokens, found: Iterable[Found], labels: Sequence[str]
) -> list[list[tuple[Span, float]]]:
    """Each Doc's spans with their scores, on its own tokens."""
    per_doc: list[list[tuple[Span, float]]] = [[] for _ in docs]
    bounds, sources = tokens.source_starts.tolist(), tokens.sources.tolist()
    for start, end, label, score in found:
        number = bisect_right(bounds, sources[start]) - 1
        first, last = sources[start] - bounds[number], sources[end - 1] - bounds[number]
        # A Doc of nothing but whitespace has no clean copy.
        if not docs[number][first].is_space:
            per_doc[number].append((Span(docs[number], first, last + 1, labels[label]), score))
    return per_doc
