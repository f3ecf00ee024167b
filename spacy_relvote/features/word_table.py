"""A small copy of a vocabulary's vectors, with which a pipe works behind any pipeline."""

from collections.abc import Mapping
from itertools import starmap

import numpy as np
from spacy.attrs import ORTH
from spacy.strings import get_string_id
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
    wanted = np.isin(keys, used)
    wanted[_first_keys(rows)[:n_words]] = True
    order = np.flatnonzero(wanted)[np.argsort(keys[wanted])]
    values = to_numpy(vectors.data)[rows[order]]
    values = values - values.mean(axis=0)
    axes = np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :width]
    return {"keys": keys[order], **quantize(values @ axes)}


def index_vectors(vocab: Vocab, n_rows: int) -> tuple[Array, Array, Array]:
    """The sorted keys of the words that have the `n_rows` commonest vectors, and their rows.

    Returns the table too. A word is left out if its lower case has the same row.
    """
    vectors, strings = vocab.vectors, vocab.strings
    if vectors.mode == "floret":
        keys = np.unique(np.array([*map(get_string_id, strings)][:n_rows], np.uint64))
        return keys, np.arange(len(keys)), to_numpy(vectors.get_batch(keys.tolist()))

    def is_needed(key: int, row: int) -> bool:
        word = strings[key] if key in strings else ""  # noqa: SIM401 (it has no `get`)  # type: ignore[operator]
        return word == word.lower() or vectors.key2row.get(get_string_id(word.lower())) != row

    keys = np.fromiter(vectors.key2row, np.uint64)
    rows = np.fromiter(vectors.key2row.values(), np.int64)
    kept = np.isin(rows, rows[_first_keys(rows)[:n_rows]])
    kept &= np.fromiter(starmap(is_needed, vectors.key2row.items()), bool)
    order = np.flatnonzero(kept)[np.argsort(keys[kept])]
    return keys[order], rows[order], to_numpy(vectors.data)


def quantize(values: Array) -> dict[str, Array]:
    """A byte a value, and a scale a row."""
    scales = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-9) / 127
    rounded = np.ascontiguousarray(np.rint(values / scales), np.int8)
    return {"values": rounded, "scales": scales.astype(np.float32)}


def read_word_table(table: Mapping[str, Array], keys: Array) -> Array:
    """(keys, width) vectors; zeros for a word without one."""
    places = find(keys, table["keys"])
    rows = table["rows"][places] if "rows" in table else places
    return table["values"][rows] * (table["scales"][rows] * (places >= 0)[:, None])


def _first_keys(rows: Array) -> Array:
    """The place of each row's first key. A large table lists the commonest words first."""
    return np.sort(np.unique(rows, return_index=True)[1])
