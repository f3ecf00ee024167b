"""The arguments of a batch of Docs as one table, with the head word of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Span

from ..annotation.relations import get_head
from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..text.clean_doc import CleanDoc
from ..text.layout import Break
from .tokens import Tokens


@dataclass(frozen=True)
class Arguments:
    """The arguments of a batch of Docs, ordered by head word, then by extent.

    Each array has one value an argument. `starts`, `ends` and `heads` are token numbers and
    `sentences` sentence numbers, counted through the whole batch.
    """

    spans: list[Span]
    types: list[str]
    docs: Array
    sentences: Array
    starts: Array
    ends: Array
    heads: Array
    # (3, arguments) Row `n` counts the breaks before the head that are stronger than `Break(n)`.
    blocks: Array

    @classmethod
    def locate(
        cls, tokens: Tokens, spans: Sequence[Span], types: Sequence[str], docs: Sequence[int]
    ) -> Arguments:
        """Place each span, which belongs to the Doc numbered in `docs`, in the token table."""
        places = (_place(s, tokens.cleaned.get(n)) for s, n in zip(spans, docs, strict=True))
        table = np.array([*places], np.int64).reshape(-1, 3).T
        # A span of nothing but a list marker or a footnote mark has no words.
        kept = np.flatnonzero(table[0] < table[1])
        table, doc_numbers = table[:, kept], np.array(docs, np.int64)[kept]
        starts, ends, annotated = table + tokens.doc_starts[doc_numbers]
        heads = np.where(table[2] < 0, _roots(tokens, starts, ends), annotated)
        order = np.lexsort((ends, starts, heads))
        return cls(
            spans=[spans[i] for i in kept[order].tolist()],
            types=[types[i] for i in kept[order].tolist()],
            docs=doc_numbers[order],
            sentences=tokens.sentences[heads[order]],
            starts=starts[order],
            ends=ends[order],
            heads=heads[order],
            blocks=(tokens.breaks > np.arange(max(Break))[:, None]).cumsum(axis=1)[:, heads[order]],
        )

    def ranks(self) -> Array:
        """For each argument, how many before it have both its head word and its type."""
        keys = self.heads * len(self.types) + np.unique(self.types, return_inverse=True)[1]
        order = np.argsort(keys, kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
        return ranks


def _place(span: Span, clean: CleanDoc | None) -> tuple[int, int, int]:
    """The span's start and end token, and its annotated head or -1."""
    head = get_head(span) if span.doc.user_data else None
    if clean is None:
        return span.start, span.end, -1 if head is None else head.i
    start, end = clean.locate(span.start_char, span.end_char)
    number = -1 if head is None else clean.locate(head.idx, head.idx + len(head))[0]
    return start, end, number if start <= number < end else -1


def _roots(tokens: Tokens, starts: Array, ends: Array) -> Array:
    """Each span's token nearest to the root of the parse; of several, the last."""
    members = RaggedArray.ranges(starts, ends)
    order = np.lexsort((-members.values, tokens.depths[members.values], members.rows))
    return members.values[order[members.starts]]
