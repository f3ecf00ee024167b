"""The torch networks as thinc layers."""

import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import cast

import torch
from thinc.api import ArgsKwargs, Model, Optimizer, PyTorchShim, torch2xp, xp2torch
from thinc.types import Floats2d

from ..errors import RelvoteError, check_range
from ..features.schema import Schema
from ..networks.classifier import Classifier, Encoder
from ..networks.cnn import CNN
from ..networks.gru import DIRECTIONS, GRU
from ..ragged import Array
from .batch import Batch, fixed_width, table_sizes

# From a batch and its (distinct words, width) vectors to (pairs, classes) logits.
Network = Model[tuple[Batch, Floats2d], Floats2d]


class NetworkShim(PyTorchShim):
    """Applies max-norm after each update, whichever the optimizer."""

    def __init__(self, classifier: Classifier, max_norm: float) -> None:
        super().__init__(classifier)
        self.classifier = classifier
        self.max_norm = max_norm

    def get_weights(self) -> dict[str, Array]:
        return {name: value.cpu().numpy() for name, value in self.classifier.state_dict().items()}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.classifier.load_state_dict({name: torch.tensor(a) for name, a in weights.items()})

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(optimizer)
        if self.max_norm:
            self.classifier.limit_norms(self.max_norm)


def build_cnn(
    window_widths: list[int] = [2, 3, 4, 5],  # noqa: B006 (spaCy copies it into configs)
    n_filters: int = 150,
    table_width: int = 50,
    max_norm: float = 3.0,
) -> Network:
    """A convolutional network with `n_filters` filters of each window width."""
    check_range("window_widths", min(window_widths, default=0), 1)
    check_range("n_filters", n_filters, 1)
    encoder = partial(CNN, window_widths=window_widths, n_filters=n_filters)
    return _network(encoder, table_width=table_width, max_norm=max_norm)


def build_gru(
    direction: str = "bidirectional",
    hidden_width: int = 300,
    table_width: int = 50,
    max_norm: float = 3.0,
) -> Network:
    """A recurrent network with `hidden_width` units for each direction that it reads in."""
    if direction not in DIRECTIONS:
        raise RelvoteError(
            f"The setting 'direction' is {direction!r}. Use one of {', '.join(DIRECTIONS)}."
        )
    check_range("hidden_width", hidden_width, 1)
    encoder = partial(GRU, hidden_width=hidden_width, direction=direction)
    return _network(encoder, table_width=table_width, max_norm=max_norm)


def _network(encoder: Callable[[int], Encoder], *, table_width: int, max_norm: float) -> Network:
    check_range("table_width", table_width, 1)
    check_range("max_norm", max_norm, 0)
    _use_one_thread_after_fork()
    return Model(
        "network",
        forward,
        init=partial(init, encoder, table_width, max_norm),
        dims={"nI": None},
        attrs={"dropout_rate": 0.0},
    )


def init(
    encoder: Callable[[int], Encoder],
    table_width: int,
    max_norm: float,
    model: Model,
    X: Schema,
    Y: Floats2d,
) -> None:
    classifier = Classifier(
        encoder,
        dense_width=model.get_dim("nI") + fixed_width(X),
        table_sizes=table_sizes(X),
        table_width=table_width,
        n_classes=Y.shape[1],
    )
    model.shims[:] = [NetworkShim(classifier, max_norm)]


def forward(model: Model, X: tuple[Batch, Floats2d], is_train: bool) -> tuple[Floats2d, Callable]:
    batch, words = X
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    device = shim.device
    inputs = xp2torch(words, requires_grad=is_train, device=device), batch.network_inputs(device)
    dropout = model.attrs["dropout_rate"] if is_train else 0.0
    logits, backprop_torch = shim(ArgsKwargs(inputs, {"dropout": dropout}), is_train)

    def backprop(d_logits: Floats2d) -> Floats2d:
        gradients = {"grad_tensors": [xp2torch(d_logits, device=device)]}
        d_words, _ = backprop_torch(ArgsKwargs(([logits],), gradients)).args
        return cast(Floats2d, torch2xp(d_words, ops=model.ops))

    return cast(Floats2d, torch2xp(logits, ops=model.ops)), backprop


@cache
def _use_one_thread_after_fork() -> None:
    """A forked child hangs in torch's thread pool once the parent has used it."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
