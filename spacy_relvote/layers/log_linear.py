"""The log-linear model."""

from collections.abc import Callable

import numpy as np
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import check_range
from ..features.schema import Schema
from .batch import Batch
from .rows import RowTable


def build_log_linear(init_range: float = 0.0, dropout: float = 0.0) -> Model[Batch, Floats2d]:
    """A pair's logits are the sum of one weight row for each feature that fires.

    Row 0 is the bias. The other weights start uniform within `init_range` of zero. The
    paper has 0.2, which leaves noise in the rows of rare features. In training, each feature is
    left out with the probability `dropout`.
    """
    check_range("init_range", init_range, 0)
    check_range("dropout", dropout, 0, 1)
    attrs = {"init_range": init_range, "dropout": dropout}
    return Model("log_linear", forward, init=init, attrs=attrs)


def init(model: Model, X: Schema, Y: Floats2d) -> None:
    bound = model.attrs["init_range"]
    weights = np.random.uniform(-bound, bound, (len(X.indicators) + 1, Y.shape[1]))
    weights[0] = 0
    model.shims[:] = [RowTable(model.ops, weights)]


def get_table(model: Model) -> RowTable:
    table = model.shims[0]
    assert isinstance(table, RowTable)
    return table


def forward(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    table = get_table(model)
    indicators, xp = batch.features.indicators, model.ops.xp
    weights: Floats2d | int = 1
    if is_train and (rate := model.attrs["dropout"]):
        is_bias = indicators.values == 0
        kept = is_bias | (np.random.random(len(is_bias)) >= rate)
        indicators = indicators.keep(kept)
        weights = xp.asarray(np.where(is_bias[kept, None], 1, 1 / (1 - rate)), dtype="float32")
    lengths = xp.asarray(indicators.lengths, dtype="int32")

    def backprop(d_logits: Floats2d) -> None:
        d_rows = model.ops.backprop_reduce_sum(d_logits, lengths)
        table.add_gradient(indicators.values, d_rows * weights)

    rows = table.read(indicators.values)
    return model.ops.reduce_sum(rows * weights if is_train else rows, lengths), backprop
