"""The tokens of a batch of Docs as one table, numbered straight through."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc

from ..arrays.keys import Array
from ..arrays.trees import follow
from ..text.clean_doc import CleanDoc, clean_docs
from ..text.splitting import find_sentence_starts

# The optional annotation that a model can be trained on, and the component that sets it.
ANNOTATIONS = {
    "DEP": "parser",
    "TAG": "tagger",
    "POS": "attribute_ruler or morphologizer",
    "LEMMA": "lemmatizer",
    "MORPH": "attribute_ruler or morphologizer",
}
# A model that was trained on sentences ends them at punctuation in a Doc that has none.
SENTENCES = "SENT_START"


class Tokens:
    """Columns with one value a token. Annotation outside `annotations` reads as absent."""

    def __init__(
        self,
        docs: Sequence[Doc],
        annotations: Collection[str],
        cleaned: Mapping[int, CleanDoc] = frozendict(),
    ) -> None:
        """The Docs numbered in `cleaned` are read through those copies."""
        self.cleaned = cleaned
        self.docs = [cleaned[n].doc if n in cleaned else doc for n, doc in enumerate(docs)]
        word_attr = docs[0].vocab.vectors.attr if docs else ORTH
        attrs: list[int | str] = [ORTH, word_attr, DEP, TAG, POS, HEAD, SENT_START]
        tables = [doc.to_array(attrs) for doc in self.docs]
        columns = np.concatenate([np.zeros((0, len(attrs)), np.uint64), *tables]).T.copy()
        self.words, self.vector_keys = columns[:2]
        for row, name in enumerate(("DEP", "TAG", "POS"), start=2):
            if name not in annotations:
                columns[row] = 0
        self.arcs, self.tags, self.pos = columns[2:5]
        self.index = np.arange(len(self.words))
        lengths = np.array([len(doc) for doc in self.docs], np.int64)
        self.doc_starts = lengths.cumsum() - lengths

        heads, self.breaks = columns[5].astype(np.int64), 0 * self.index
        self.source_starts = np.array([0, *accumulate(map(len, docs))])
        # Each token's number among those of the Docs as they were given.
        self.sources: Array = self.index + (self.source_starts[:-1] - self.doc_starts).repeat(
            lengths
        )
        for number, clean in cleaned.items():
            own = slice(self.doc_starts[number], self.doc_starts[number] + lengths[number])
            heads[own], self.breaks[own] = clean.heads, clean.breaks
            self.sources[own] = self.source_starts[number] + clean.source_tokens
        # A root is its own parent, and so is every token where there is no parse.
        self.parents = self.index + heads * ("DEP" in annotations)

        self.opens_sentence = columns[6] == 1
        self.opens_sentence[self.doc_starts[lengths > 0]] = True
        for number, doc in enumerate(docs) if SENTENCES in annotations else ():
            if not doc.has_annotation("SENT_START"):
                starts = np.array(find_sentence_starts(self.docs[number]), np.int64)
                self.opens_sentence[self.doc_starts[number] + starts] = True
        self.sentences = self.opens_sentence.cumsum() - 1
        self.sentence_starts = self.opens_sentence.nonzero()[0]
        self.sentence_ends = np.concatenate([self.sentence_starts[1:], [len(self.words)]])

    @classmethod
    def of_words(cls, docs: Sequence[Doc]) -> Self:
        """The clean words and their sentences, with no tags or parse."""
        return cls(docs, [SENTENCES], clean_docs(docs))

    @cached_property
    def depths(self) -> Array:
        """The number of arcs between each token and its root."""
        return follow(self.parents)[1]
