"""A weight table of which a batch touches only a few rows."""

from collections.abc import Mapping

import numpy as np
from thinc.api import Ops, Optimizer, Shim, to_numpy
from thinc.types import Floats2d

from ..arrays.keys import Array
from .optimizers import TensorOptimizer


class RowTable(Shim):
    """Holds the table and the gradient of the rows in use.

    thinc's own parameters have dense gradients, and a shim is its way to let a layer take
    over the update.
    """

    def __init__(self, ops: Ops, values: Array) -> None:
        super().__init__(None)
        self.ops = ops
        self.values = ops.xp.asarray(values, dtype="float32")
        self._pending: list[tuple[Array, Floats2d]] = []

    def get_weights(self) -> dict[str, Array]:
        return {"table": to_numpy(self.values)}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.values = self.ops.xp.array(weights["table"], dtype="float32")

    def read(self, rows: Array) -> Floats2d:
        return self.values.take(self.ops.xp.asarray(rows), axis=0)

    def add_gradient(self, rows: Array, gradient: Floats2d) -> None:
        """Add a (rows, width) gradient. A row may be listed more than once."""
        self._pending.append((rows, gradient))

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self._pending:
            return
        ops, key = self.ops, (self.id, "table")
        listed, gradients = zip(*self._pending, strict=True)
        self._pending = []
        distinct, places = np.unique(np.concatenate(listed), return_inverse=True)
        rows = ops.xp.asarray(distinct)
        gradient = ops.alloc2f(len(rows), self.values.shape[1])
        ops.scatter_add(
            gradient, ops.xp.asarray(places, dtype="int32"), ops.xp.concatenate(gradients)
        )
        if isinstance(optimizer, TensorOptimizer):
            optimizer.update_rows(key, self.values, rows, gradient)
        else:
            dense = ops.alloc2f(*self.values.shape)
            dense[rows] = gradient
            self.values, _ = optimizer(key, self.values, dense)
