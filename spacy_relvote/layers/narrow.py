"""The narrow networks as thinc layers: an LSTM over the sentence, and a CNN over the path."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from thinc.api import Model
from thinc.types import Floats2d

from ..arrays.keys import Array, combine, distinct, renumber
from ..arrays.ragged import RaggedArray
from ..errors import check_range
from ..features.chunks import N_CHUNK_TAGS
from ..features.schema import Schema
from ..networks.bilstm import Grids
from ..networks.narrow import CNNReader, LSTMReader, NarrowClassifier, NarrowInputs
from ..networks.pooled import PooledInputs
from ..networks.projection import Ranges
from .batch import Batch
from .network import Network, NetworkShim, WordRows, run_network, use_one_thread_after_fork
from .pooled import count_pair_rows, find_stretches, first_rows, get_device, pair_rows, table_sizes

# The tokens outside each argument that the LSTM's states are pooled over.
_MARGIN = 3
# A token of the path knows its distance to either end up to this.
_FARTHEST = 7


def build_lstm(width: int = 48, hidden_width: int = 96) -> Network:
    """An LSTM that reads a sentence once for all its pairs, `width` wide in each direction.

    Its states are pooled as by `Pooled`, and also at each head and along the path between them.
    """
    reader = partial(LSTMReader, width=width)
    return _build("lstm", _forward_lstm, reader, _token_sizes, hidden_width, n_stretches=8)


def build_path_cnn(width: int = 48, n_filters: int = 64, hidden_width: int = 64) -> Network:
    """A CNN over the dependency path, pooled over all of it and at each end."""
    reader = partial(CNNReader, width=width, n_filters=n_filters)
    return _build("path_cnn", _forward_path, reader, _path_sizes, hidden_width, n_stretches=3)


def _build(
    name: str,
    forward: Callable,
    reader: partial[LSTMReader] | partial[CNNReader],
    column_sizes: Callable[[Schema], list[int]],
    hidden_width: int,
    *,
    n_stretches: int,
) -> Network:
    for setting, value in {**reader.keywords, "hidden_width": hidden_width}.items():
        check_range(setting, value, 1)
    use_one_thread_after_fork()
    init = partial(_init, reader, column_sizes, hidden_width=hidden_width, n_stretches=n_stretches)
    return Model(name, forward, init=init, dims={"nI": None}, attrs={"dropout_rate": 0.0})


def _init(
    reader: Callable, column_sizes: Callable, model: Model, X: Schema, Y: Floats2d, **sizes: int
) -> None:
    classifier = NarrowClassifier(
        reader(),
        input_width=model.get_dim("nI"),
        n_rows=sum(column_sizes(X)),
        n_columns=count_pair_rows(X),
        n_classes=Y.shape[1],
        **sizes,
    )
    model.shims[:] = [NetworkShim(classifier, 0.0)]


def _token_sizes(schema: Schema) -> list[int]:
    """The rows for a token's arc label, its token features and its chunk tag."""
    return [len(schema.arcs) + 1, *table_sizes(schema), N_CHUNK_TAGS]


def _path_sizes(schema: Schema) -> list[int]:
    """Those, the arc with the way that it is crossed, and the distances to the two ends."""
    return [*_token_sizes(schema), 3 * (len(schema.arcs) + 1), _FARTHEST + 1, _FARTHEST + 1]


def _forward_lstm(
    model: Model, X: tuple[Batch, WordRows], is_train: bool
) -> tuple[Floats2d, Callable]:
    features = X[0].features
    firsts, numbers = distinct(combine(features.starts, features.lengths))
    starts = features.starts[firsts]
    contexts = RaggedArray.ranges(starts, starts + features.lengths[firsts])
    shifts, heads, paths = contexts.starts[numbers], features.heads.T, features.paths

    starts, ends = find_stretches(features, _MARGIN)
    starts = np.maximum(np.concatenate([starts, heads]), 0) + shifts
    ends = np.minimum(np.concatenate([ends, heads + 1]), features.lengths) + shifts
    is_inner = (paths.columns > 0) & (paths.columns < paths.lengths[paths.rows] - 1)
    inner = paths.with_values(paths.values[:, 0] + shifts[paths.rows]).keep(is_inner)
    runs = RaggedArray.concatenate([RaggedArray.ranges(starts.ravel(), ends.ravel()), inner])
    by_pair = runs.take(np.arange(len(runs.lengths)).reshape(-1, len(features)).T.ravel())
    layout = Grids.of(contexts.lengths, get_device(model))
    return _run(model, X, contexts.values, [], _token_sizes, layout, by_pair, is_train)


def _forward_path(
    model: Model, X: tuple[Batch, WordRows], is_train: bool
) -> tuple[Floats2d, Callable]:
    features = X[0].features
    paths = features.paths
    places, slopes = paths.values.T
    tokens = features.starts[paths.rows] + places
    behind, ahead = paths.columns, paths.lengths[paths.rows] - 1 - paths.columns
    steps = 3 * features.columns[tokens, 0] * (slopes != 0) + slopes + 1
    columns = [steps, np.minimum(behind, _FARTHEST), np.minimum(ahead, _FARTHEST)]

    own = np.arange(1, len(tokens) + 1)
    windows = np.array([(own - 1) * (behind > 0), own, (own + 1) * (ahead > 0)]).T
    first, end = paths.starts, paths.starts + paths.lengths
    runs = RaggedArray.ranges(
        np.array([first, first, end - 1]).T.ravel(), np.array([end, first + 1, end]).T.ravel()
    )
    layout = torch.as_tensor(windows, device=get_device(model))
    return _run(model, X, tokens, columns, _path_sizes, layout, runs, is_train)


def _run(
    model: Model,
    X: tuple[Batch, WordRows],
    tokens: Array,
    more_columns: list[Array],
    column_sizes: Callable[[Schema], list[int]],
    layout: object,
    stretches: RaggedArray,
    is_train: bool,
) -> tuple[Floats2d, Callable]:
    """`tokens` has the batch's token at each position. `stretches` are runs of positions."""
    batch, words = X
    features, device = batch.features, get_device(model)
    columns = np.array([*features.columns[tokens].T, features.chunks[tokens], *more_columns]).T
    used, rows = renumber(tokens if words.in_context else batch.token_words[tokens])
    arrays = used, rows, columns + first_rows(column_sizes(batch.schema)), pair_rows(batch)
    used_words, word_rows, table_rows, pairs = (torch.as_tensor(a, device=device) for a in arrays)
    pooled = PooledInputs(Ranges.of(stretches, device), pairs)
    return run_network(
        model, words, NarrowInputs(used_words, word_rows, table_rows, layout, pooled), is_train
    )
