"""A small copy of a vocabulary's vectors, with which a pipe works behind any pipeline."""

from collections.abc import Mapping

import numpy as np
from spacy.attrs import ORTH
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..arrays.keys import Array, find
from ..errors import RelvoteError


def make_word_table(vocab: Vocab, used: Array, *, n_words: int, width: int) -> dict[str, Array]:
    """The `used` words and the first `n_words` others, on their main axes and in a byte a value."""
    vectors = vocab.vectors
    if vectors.mode != "default" or vectors.attr != ORTH or vectors.shape[1] < width:
        raise RelvoteError(f"'own_words' needs a base with word vectors at least {width} wide.")
    keys = np.fromiter(vectors.key2row, np.uint64)
    rows = np.fromiter(vectors.key2row.values(), np.int64)
    # spaCy's tables list the commonest words first.
    wanted = np.isin(keys, used)
    wanted[np.unique(rows, return_index=True)[1][:n_words]] = True
    order = np.flatnonzero(wanted)[np.argsort(keys[wanted])]
    values = to_numpy(vectors.data)[rows[order]]
    values = values - values.mean(axis=0)
    axes = np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :width]
    values = values @ axes
    scales = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-9) / 127
    return {
        "keys": keys[order],
        "values": np.ascontiguousarray(np.rint(values / scales), np.int8),
        "scales": scales.astype(np.float32),
    }


def read_word_table(table: Mapping[str, Array], keys: Array) -> Array:
    """(keys, width) vectors; zeros for a word without one."""
    rows = find(keys, table["keys"])
    return table["values"][rows] * (table["scales"][rows] * (rows >= 0)[:, None])
