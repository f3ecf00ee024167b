"""The torch networks as thinc layers."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, cast

import torch
from thinc.api import Model, Optimizer, PyTorchShim, torch2xp, xp2torch
from thinc.types import Floats2d

from ..arrays.keys import Array
from ..features.schema import Schema
from ..networks.classifier import Classifier
from ..networks.encoder import Encoder
from .batch import Batch
from .inputs import InputSpec
from .optimizers import TensorOptimizer


class WordRows(NamedTuple):
    """The output of a voter's `words` layer."""

    values: Floats2d
    in_context: bool  # A row for each token, and not for each distinct word.
    learns: bool


# From a batch and its words to (pairs, classes) logits.
Network = Model[tuple[Batch, WordRows], Floats2d]


@dataclass(frozen=True)
class NetworkSpec:
    """All that a config says about a network. `encoder` takes the width of its input."""

    encoder: partial[Encoder]
    input_spec: InputSpec
    pooling: tuple[str, ...]
    table_width: int
    max_norm: float
    init_range: float


class NetworkShim(PyTorchShim):
    """Applies max-norm after each update, whichever the optimizer."""

    def __init__(self, classifier: Any, max_norm: float) -> None:
        super().__init__(classifier)
        self.classifier = classifier
        self.max_norm = max_norm

    def get_weights(self) -> dict[str, Array]:
        return {name: value.cpu().numpy() for name, value in self.classifier.state_dict().items()}

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        self.classifier.load_state_dict({name: torch.tensor(a) for name, a in weights.items()})

    def finish_update(self, optimizer: Optimizer) -> None:
        if isinstance(optimizer, TensorOptimizer):
            optimizer.update_module(self.id, self.classifier, "learn_rate")
        else:
            super().finish_update(optimizer)
        if self.max_norm:
            self.classifier.limit_norms(self.max_norm)


def make_network(spec: NetworkSpec) -> Network:
    use_one_thread_after_fork()
    attrs = {"spec": spec, "dropout_rate": 0.0}
    return Model("network", forward, init=init, dims={"nI": None}, attrs=attrs)


def init(model: Model, X: Schema, Y: Floats2d) -> None:
    spec = model.attrs["spec"]
    classifier = Classifier(
        spec.encoder,
        word_width=model.get_dim("nI"),
        fixed_width=sum(spec.input_spec.fixed_widths(X).values()),
        table_sizes=spec.input_spec.table_sizes(X),
        table_width=spec.table_width,
        pooling=spec.pooling,
        init_range=spec.init_range,
        n_classes=Y.shape[1],
    )
    model.shims[:] = [NetworkShim(classifier, spec.max_norm)]


def forward(model: Model, X: tuple[Batch, WordRows], is_train: bool) -> tuple[Floats2d, Callable]:
    batch, words = X
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    inputs = batch.network_inputs(model.attrs["spec"].input_spec, words.in_context, shim.device)
    return run_network(model, words, inputs, is_train)


def run_network(
    model: Model, words: WordRows, inputs: object, is_train: bool
) -> tuple[Floats2d, Callable]:
    shim: Any = model.shims[0]
    values = xp2torch(words.values, requires_grad=is_train and words.learns, device=shim.device)
    with torch.inference_mode(not is_train):
        logits = shim.classifier(values, inputs, dropout=model.attrs["dropout_rate"] * is_train)

    def backprop(d_logits: Floats2d) -> Floats2d | int:
        logits.backward(xp2torch(d_logits, device=logits.device))
        return 0 if values.grad is None else cast(Floats2d, torch2xp(values.grad, ops=model.ops))

    return cast(Floats2d, torch2xp(logits, ops=model.ops)), backprop


@cache
def use_one_thread_after_fork() -> None:
    """A forked child hangs in torch's thread pool once the parent has used it."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
