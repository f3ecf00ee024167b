"""A voter's word vectors."""

from collections.abc import Callable

import numpy as np
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import check_range
from ..features.schema import Schema
from .batch import Batch
from .rows import RowTable


def build_words(width: int = 300, vector_scale: float = 0.5) -> Model[Batch, Floats2d]:
    """Fine-tuned vectors for the distinct words of a batch.

    A word's vector is its pretrained one times `vector_scale`, plus a learned correction if it
    was seen in training. The default scale halves the length of spaCy's English vectors, about
    6. `width` applies only to a base without vectors.
    """
    check_range("width", width, 1)
    check_range("vector_scale", vector_scale, 0)
    attrs = {"width": width, "vector_scale": vector_scale}
    return Model("words", forward, init=init, dims={"nO": None}, attrs=attrs)


def init(model: Model, X: Schema, Y: Floats2d) -> None:
    width = X.vector_width or model.attrs["width"]
    model.set_dim("nO", width, force=True)
    corrections = np.zeros((len(X.words), width), np.float32)
    corrections[~X.has_vector] = np.random.uniform(-0.25, 0.25, (np.sum(~X.has_vector), width))
    model.shims[:] = [RowTable(model.ops, corrections)]


def forward(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    table = model.shims[0]
    assert isinstance(table, RowTable)
    seen = batch.word_rows >= 0
    words = table.read(batch.word_rows)
    words[model.ops.xp.asarray(~seen)] = 0
    if batch.schema.vectors:
        words += model.ops.asarray2f(batch.vectors) * model.attrs["vector_scale"]

    def backprop(d_words: Floats2d) -> None:
        table.add_gradient(batch.word_rows[seen], d_words[model.ops.xp.asarray(seen)])

    return words, backprop
