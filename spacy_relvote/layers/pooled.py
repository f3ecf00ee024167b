"""The pooled network as a thinc layer."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from thinc.api import Model
from thinc.types import Floats2d

from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError, check_range
from ..features.schema import Schema
from ..features.table import Features
from ..networks.pooled import (
    N_DISTANCES,
    PooledClassifier,
    PooledInputs,
)
from ..networks.projection import Ranges
from .batch import Batch
from .network import Network, NetworkShim, WordRows, run_network, use_one_thread_after_fork


def build_pooled(
    hidden_width: int = 128, n_filters: int = 0, window: int = 3, margin: int = 3
) -> Network:
    """Pools `Encoded` words over each argument, between them, and `margin` tokens outside.

    With `n_filters` it pools a convolution over `window` tokens and their token features.
    """
    check_range("hidden_width", hidden_width, 1)
    check_range("n_filters", n_filters, 0)
    check_range("window", window, 1)
    check_range("margin", margin, 0)
    use_one_thread_after_fork()
    sizes = {
        "hidden_width": hidden_width,
        "n_filters": n_filters,
        "window": window if n_filters else 1,
    }
    attrs = {"sizes": sizes, "margin": margin, "dropout_rate": 0.0}
    return Model("pooled", _forward, init=_init, dims={"nI": None}, attrs=attrs)


def table_sizes(schema: Schema) -> list[int]:
    """The rows that each token feature needs."""
    return [len(keys) + 1 for keys in schema.token_values.values()]


def _init(model: Model, X: Schema, Y: Floats2d) -> None:
    classifier = PooledClassifier(
        input_width=model.get_dim("nI"),
        n_stretches=5 if model.attrs["margin"] else 3,
        n_columns=count_pair_rows(X),
        n_token_values=sum(table_sizes(X)),
        n_classes=Y.shape[1],
        **model.attrs["sizes"],
    )
    model.shims[:] = [NetworkShim(classifier, 0.0)]


def _forward(model: Model, X: tuple[Batch, WordRows], is_train: bool) -> tuple[Floats2d, Callable]:
    batch, words = X
    if not words.in_context:
        raise RelvoteError("A 'Pooled' network needs a voter with 'Encoded' words.")
    features, window, device = batch.features, model.attrs["sizes"]["window"], get_device(model)
    starts, ends = find_stretches(features, model.attrs["margin"])
    # A window is centred on its token, and must lie within the pair's context.
    reach = (window - 1) // 2
    starts = np.maximum(starts - reach, 0) + features.starts
    ends = np.minimum(ends - reach, features.lengths - window + 1) + features.starts
    stretches = Ranges.of(RaggedArray.ranges(starts.T.ravel(), ends.T.ravel()), device)
    values = features.columns[:, 1:] + first_rows(table_sizes(batch.schema))
    tensors = (torch.as_tensor(each, device=device) for each in (pair_rows(batch), values))
    return run_network(model, words, PooledInputs(stretches, *tensors), is_train)


def find_stretches(features: Features, margin: int) -> tuple[Array, Array]:
    """The (stretches, pairs) starts and ends. Those of the margins may lie outside the context."""
    start1, end1, start2, end2 = features.extents.reshape(-1, 4).T
    starts = [start1, end1, start2, *((start1 - margin, end2) if margin else ())]
    ends = [end1, start2, end2, *((start1, end2 + margin) if margin else ())]
    return np.array(starts), np.array(ends)


def count_pair_rows(schema: Schema) -> int:
    return 2 * len(schema.types) * schema.n_ranks + N_DISTANCES


def pair_rows(batch: Batch) -> Array:
    """(pairs, 3) rows of the hidden layer's table: the two types, and the distance."""
    extents, n_types = batch.features.extents, len(batch.schema.types) * batch.schema.n_ranks
    gaps = np.maximum(extents[:, 1, 0] - extents[:, 0, 1] + 2, 1)
    distances = np.minimum(2.5 * np.log2(gaps), N_DISTANCES - 1).astype(np.int64)
    return np.column_stack([batch.features.types, distances]) + np.arange(3) * n_types


def first_rows(sizes: list[int]) -> Array:
    """Where each table starts, if they are stacked."""
    return np.array([0, *accumulate(sizes)][:-1], np.int64)


def get_device(model: Model) -> torch.device:
    shim: Any = model.shims[0]
    return shim.device
