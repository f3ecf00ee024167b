"""What a voter's networks read as words: vectors, or the output of the committee's encoder."""

from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..errors import RelvoteError, check_range
from ..features.schema import Schema
from .batch import Batch
from .rows import RowTable

# From a batch to (rows, width) vectors: a row a token if `attrs["in_context"]`, else a row a word.
Words = Model[Batch, Floats2d]


def build_words(
    width: int = 300,
    vector_scale: float = 0.5,
    tune: bool = True,
    dropout: float = 0.0,
    word_dropout: float = 0.0,
) -> Words:
    """Vectors for the distinct words of a batch.

    A word's vector is its pretrained one times `vector_scale` plus, if `tune`, a learned
    correction for the words seen in training. The default scale halves the length of spaCy's
    English vectors, about 6. On a base without vectors, they are learned and `width` wide.
    """
    check_range("width", width, 1)
    check_range("vector_scale", vector_scale, 0)
    attrs = {"width": width, "vector_scale": vector_scale, "tune": tune, "in_context": False}
    attrs |= _dropouts(dropout=dropout, word_dropout=word_dropout)
    return Model("words", _forward_words, init=_init_words, dims={"nO": None}, attrs=attrs)


def build_encoded(dropout: float = 0.1, start: int = 0, end: int | None = None) -> Words:
    """Each token's output from the committee's `tok2vec`, or its columns from `start` to `end`."""
    attrs = {
        "in_context": True,
        "columns": slice(start, end),
        **_dropouts(dropout=dropout, word_dropout=0.0),
    }
    return Model("encoded", _forward_encoded, init=_init_encoded, dims={"nO": None}, attrs=attrs)


def _init_words(model: Model, X: Schema, Y: Floats2d) -> None:
    width = X.vector_width or model.attrs["width"]
    model.set_dim("nO", width, force=True)
    model.shims.clear()
    if model.attrs["tune"] or not X.vector_width:
        corrections = np.zeros((len(X.words), width), np.float32)
        corrections[~X.has_vector] = np.random.uniform(-0.25, 0.25, (np.sum(~X.has_vector), width))
        model.shims.append(RowTable(model.ops, corrections))


def _forward_words(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    xp = model.ops.xp
    if batch.schema.vector_width:
        words = model.ops.asarray2f(batch.vectors) * model.attrs["vector_scale"]
    if not model.shims:
        return _drop(model, words, is_train)[0], _ignore

    table = model.shims[0]
    assert isinstance(table, RowTable)
    seen = np.flatnonzero(batch.word_rows >= 0)
    learned = table.read(batch.word_rows)
    learned[xp.asarray(np.flatnonzero(batch.word_rows < 0))] = 0
    words, mask = _drop(model, words + learned if batch.schema.vector_width else learned, is_train)

    def backprop(d_words: Floats2d) -> None:
        table.add_gradient(batch.word_rows[seen], (d_words * mask)[xp.asarray(seen)])

    return words, backprop


def _init_encoded(model: Model, X: Schema, Y: Floats2d) -> None:
    if not X.encoded_width:
        raise RelvoteError("A voter with 'Encoded' words needs a 'tok2vec' in its committee.")
    if not (width := len(range(X.encoded_width)[model.attrs["columns"]])):
        raise RelvoteError(f"'Encoded' has no columns: the encoder is {X.encoded_width} wide.")
    model.set_dim("nO", width, force=True)


def _forward_encoded(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    encoding, tokens = batch.encoding, model.ops.xp.asarray(batch.features.tokens, dtype="int32")
    assert encoding is not None
    words, mask = _drop(model, encoding.values[tokens, model.attrs["columns"]], is_train)

    def backprop(d_words: Floats2d) -> None:
        # A token may be listed twice, which indexing with `+=` would count once.
        d_values = model.ops.alloc2f(len(tokens), encoding.values.shape[1])
        d_values[:, model.attrs["columns"]] = d_words * mask
        model.ops.scatter_add(encoding.gradient, tokens, d_values)

    return words, backprop


def learns(words: Words) -> bool:
    """Whether the layer has any use for a gradient."""
    return bool(words.shims) or words.attrs["in_context"]


def _dropouts(**rates: float) -> dict[str, float]:
    for name, rate in rates.items():
        check_range(name, rate, 0, 1)
    return rates


def _drop(model: Model, words: Floats2d, is_train: bool) -> tuple[Floats2d, Floats2d | float]:
    """Drop single values and whole rows. Returns the result and the factors that made it."""
    rate, row_rate = model.attrs["dropout"], model.attrs["word_dropout"]
    if not is_train or not (rate or row_rate):
        return words, 1.0
    values = xp2torch(words)
    mask = (torch.rand_like(values) >= rate) * (torch.rand_like(values[:, :1]) >= row_rate)
    factors = cast(Floats2d, torch2xp(mask / (1 - rate), ops=model.ops))
    return words * factors, factors


def _ignore(d_words: Floats2d) -> None:
    """Frozen vectors take no gradient."""
