"""The tokens of a batch of Docs as one table, numbered straight through."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc

from ..arrays.keys import Array

# The optional annotation that a model can be trained on, and the component that sets it.
ANNOTATIONS = {"DEP": "parser", "TAG": "tagger", "POS": "attribute_ruler or morphologizer"}


class Tokens:
    """Columns with one value a token. Annotation outside `annotations` reads as absent."""

    def __init__(self, docs: Sequence[Doc], annotations: Collection[str]) -> None:
        word_attr = docs[0].vocab.vectors.attr if docs else ORTH
        attrs: list[int | str] = [ORTH, word_attr, DEP, TAG, POS, HEAD, SENT_START]
        tables = [np.zeros((0, len(attrs)), np.uint64), *(doc.to_array(attrs) for doc in docs)]
        columns = np.concatenate(tables).T.copy()
        self.words, self.vector_keys = columns[:2]
        self.arcs, self.tags, self.pos = (
            column if name in annotations else np.zeros_like(column)
            for name, column in zip(ANNOTATIONS, columns[2:5], strict=True)
        )
        self.index = np.arange(len(self.words))
        # A root is its own parent, and so is every token where there is no parse.
        self.parents = self.index + columns[5].astype(np.int64) * ("DEP" in annotations)

        lengths = np.array([len(doc) for doc in docs], np.int64)
        self.doc_starts = lengths.cumsum() - lengths
        self.opens_sentence = columns[6] == 1
        self.opens_sentence[self.doc_starts[lengths > 0]] = True
        self.sentences = self.opens_sentence.cumsum() - 1
        self.sentence_starts = np.flatnonzero(self.opens_sentence)
        self.sentence_ends = np.append(self.sentence_starts[1:], len(self.words))

    @cached_property
    def depths(self) -> Array:
        """The number of arcs between each token and its root."""
        return follow(self.parents)[1]


def follow(links: Array) -> tuple[Array, Array]:
    """Follow each index's link until one points to itself. Returns the ends and the distances."""
    distances = (links != np.arange(len(links))).astype(np.int64)
    # Each round doubles the reach; the bound stops a tree that someone built with a cycle.
    for _ in range(len(links).bit_length()):
        further = distances[links]
        if not further.any():
            break
        distances += further
        links = links[links]
    return links, distances
