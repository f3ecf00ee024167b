"""The pooled network as a thinc layer."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import RelvoteError, check_range
from ..features.schema import Schema
from ..networks.pooled import N_DISTANCES, PooledClassifier, PooledInputs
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


def _table_sizes(schema: Schema) -> list[int]:
    return [len(keys) + 1 for keys in schema.token_values.values()]


def _init(model: Model, X: Schema, Y: Floats2d) -> None:
    classifier = PooledClassifier(
        input_width=model.get_dim("nI"),
        n_stretches=5 if model.attrs["margin"] else 3,
        n_columns=2 * len(X.types) * X.n_ranks + N_DISTANCES,
        n_token_values=sum(_table_sizes(X)),
        n_classes=Y.shape[1],
        **model.attrs["sizes"],
    )
    model.shims[:] = [NetworkShim(classifier, 0.0)]


def _forward(model: Model, X: tuple[Batch, WordRows], is_train: bool) -> tuple[Floats2d, Callable]:
    batch, words = X
    if not words.in_context:
        raise RelvoteError("A 'Pooled' network needs a voter with 'Encoded' words.")
    features, margin, window = batch.features, model.attrs["margin"], model.attrs["sizes"]["window"]
    shim: Any = model.shims[0]
    start1, end1, start2, end2 = features.extents.reshape(-1, 4).T
    starts = np.array([start1, end1, start2, start1 - margin, end2][: shim.classifier.n_stretches])
    ends = np.array([end1, start2, end2, start1, end2 + margin][: shim.classifier.n_stretches])
    # A window is centred on its token, and must lie within the pair's context.
    reach = (window - 1) // 2
    starts, ends = (
        np.maximum(starts - reach, 0),
        np.minimum(ends - reach, features.lengths - window + 1),
    )
    shifts = features.starts
    stretches = Ranges.of((starts + shifts).T.ravel(), (ends + shifts).T.ravel(), shim.device)

    n_types = len(batch.schema.types) * batch.schema.n_ranks
    distances = np.minimum(2.5 * np.log2(np.maximum(start2 - end1 + 2, 1)), N_DISTANCES - 1)
    columns = np.column_stack([features.types, distances.astype(np.int64)]) + np.arange(3) * n_types
    values = features.columns[:, 1:] + np.cumsum([0, *_table_sizes(batch.schema)])[:-1]
    inputs = PooledInputs(
        stretches, *(torch.as_tensor(a, device=shim.device) for a in (columns, values))
    )
    return run_network(model, words, inputs, is_train)
