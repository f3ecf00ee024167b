"""The LSTM that a sentence's pairs share, as a thinc layer."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from thinc.api import Model
from thinc.types import Floats2d

from ..arrays.keys import Array, combine, distinct
from ..arrays.ragged import RaggedArray
from ..errors import check_range
from ..features.chunks import N_CHUNK_TAGS
from ..features.schema import Schema
from ..features.table import Features
from ..networks.context_lstm import ContextInputs, ContextLSTM
from ..networks.pooled import PooledInputs
from ..networks.projection import Ranges
from .batch import Batch
from .network import Network, NetworkShim, WordRows, run_network, use_one_thread_after_fork
from .pooled import count_pair_rows, find_stretches, first_rows, get_device, pair_rows, table_sizes

_MARGIN = 3
# The arguments, the words between them, the margins, the heads, and the path.
_N_STRETCHES = 8


def build_lstm(width: int = 48, hidden_width: int = 96) -> Network:
    """An LSTM that reads a sentence once for all its pairs, `width` wide in each direction.

    Its states are pooled as by `Pooled`, and also at each head and along the path between them.
    """
    check_range("width", width, 1)
    check_range("hidden_width", hidden_width, 1)
    use_one_thread_after_fork()
    init = partial(_init, width=width, hidden_width=hidden_width)
    return Model("lstm", _forward, init=init, dims={"nI": None}, attrs={"dropout_rate": 0.0})


def _init(model: Model, X: Schema, Y: Floats2d, **sizes: int) -> None:
    classifier = ContextLSTM(
        input_width=model.get_dim("nI"),
        n_rows=sum(_column_sizes(X)),
        n_stretches=_N_STRETCHES,
        n_columns=count_pair_rows(X),
        n_classes=Y.shape[1],
        **sizes,
    )
    model.shims[:] = [NetworkShim(classifier, 0.0)]


def _column_sizes(schema: Schema) -> list[int]:
    """The rows for a token's arc label, its token features and its chunk tag."""
    return [len(schema.arcs) + 1, *table_sizes(schema), N_CHUNK_TAGS]


def _forward(model: Model, X: tuple[Batch, WordRows], is_train: bool) -> tuple[Floats2d, Callable]:
    batch, words = X
    features, device = batch.features, get_device(model)
    firsts, numbers = distinct(combine(features.starts, features.lengths))
    starts = features.starts[firsts]
    contexts = RaggedArray.ranges(starts, starts + features.lengths[firsts])
    tokens, stretches = contexts.values, _list_stretches(features, contexts.starts[numbers])
    columns = np.concatenate([features.columns, features.chunks[:, None]], axis=1)[tokens]
    tensor = partial(torch.as_tensor, device=device)
    inputs = ContextInputs(
        words=tensor(tokens if words.in_context else batch.token_words[tokens]),
        columns=tensor(columns + first_rows(_column_sizes(batch.schema))),
        lengths=contexts.lengths,
        pooled=PooledInputs(Ranges.of(stretches, device), tensor(pair_rows(batch))),
    )
    return run_network(model, words, inputs, is_train)


def _list_stretches(features: Features, shifts: Array) -> RaggedArray:
    """For each pair in turn, each stretch's positions. Its context starts at its `shifts`."""
    heads, paths = features.heads.T, features.paths
    starts, ends = find_stretches(features, _MARGIN)
    starts = np.maximum(np.concatenate([starts, heads]), 0) + shifts
    ends = np.minimum(np.concatenate([ends, heads + 1]), features.lengths) + shifts
    is_inner = (paths.columns > 0) & (paths.columns < paths.lengths[paths.rows] - 1)
    inner = paths.with_values(paths.values[:, 0] + shifts[paths.rows]).keep(is_inner)
    runs = RaggedArray.concatenate([RaggedArray.ranges(starts.ravel(), ends.ravel()), inner])
    return runs.take(np.arange(len(runs.lengths)).reshape(_N_STRETCHES, -1).T.ravel())
