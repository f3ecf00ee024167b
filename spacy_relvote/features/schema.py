"""What the features learn from the training data, and what they then require of a Doc."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import get_array_module, to_numpy
from thinc.types import Floats2d

from ..arrays.keys import Array
from ..errors import RelvoteError
from ..io.provenance import describe, fingerprint, has_vectors
from ..pairs.tokens import ANNOTATIONS, Tokens


@dataclass(frozen=True)
class Schema:
    """The inventories that size a model. `words`, `arcs` and `indicators` are sorted keys."""

    base: str | None
    vectors: str | None
    vector_width: int
    annotations: list[str]
    types: list[str]
    max_offset: int
    words: Array
    has_vector: Array
    arcs: Array
    indicators: Array
    encoded_width: int = 0  # That of the committee's tok2vec, if it has one.
    # For each token feature, in order of name: its sorted keys, and the arrays that it prepared.
    token_values: Mapping[str, Array] = field(default_factory=dict)
    token_data: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)
    # Networks see an argument as its head and type. So many that share both are told apart.
    n_ranks: int = 1
    # In place of the pipeline's vectors.
    word_table: Mapping[str, Array] = field(default_factory=dict)

    def word_keys(self, tokens: Tokens) -> Array:
        return tokens.vector_keys if self.vectors else tokens.words

    def check(self, docs: Sequence[Doc]) -> None:
        """Require of the Docs the annotation and vectors that training had."""
        for doc in docs:
            check_annotations(doc, self.annotations)
        for vocab in {doc.vocab for doc in docs} if self.vectors else ():
            if not has_vectors(vocab, self.vectors):
                raise RelvoteError(
                    f"relation_voter was trained with {describe(self.base, self.vectors)}, and "
                    f"this Doc's pipeline has {describe(None, fingerprint(vocab))}. Use the pipe "
                    "in a pipeline with the same vectors, or train it again on this one."
                )


def check_annotations(doc: Doc, annotations: Sequence[str]) -> None:
    for name in annotations:
        if name in ANNOTATIONS and not doc.has_annotation(name, require_complete=name == "LEMMA"):
            raise RelvoteError(
                f"relation_voter needs the annotation {name}, which the Doc starting "
                f"{doc[:8].text!r} lacks. Run the base pipeline's {ANNOTATIONS[name]} before it."
            )


def look_up_vectors(vocab: Vocab, keys: Array) -> Floats2d:
    """(keys, width) vectors, on the device that holds them; zeros for a word without one."""
    vectors = vocab.vectors
    if vectors.mode == "floret":
        return vectors.get_batch(keys.tolist())
    xp = get_array_module(vectors.data)
    rows = xp.asarray(np.fromiter(map(vectors.key2row.get, keys.tolist(), repeat(-1)), np.int64))
    found = vectors.data.take(rows, axis=0)
    found[rows < 0] = 0
    return found


def have_vectors(vocab: Vocab, keys: Array) -> Array:
    if fingerprint(vocab) is None:
        return np.zeros(len(keys), bool)
    return to_numpy(look_up_vectors(vocab, keys).any(axis=1))
