"""Voters, and the committee of them."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d, Floats3d

from ..errors import RelvoteError, check_choice, check_range
from ..features.schema import Schema
from .batch import Batch
from .network import WordRows
from .words import learns

# From a batch and the names of some voters to their (voters, pairs, classes) logits.
Committee = Model[tuple[Batch, Sequence[str]], Floats3d]


PREDICT_DOCS = "predict_docs"


def build_voter(
    words: Model | None = None,
    networks: dict[str, Any] | None = None,
    log_linear: Model | None = None,
) -> Model[Batch, Floats2d]:
    """Networks over one table of `words`, and a log-linear layer, trained on their summed logits.

    The softmax of the sum is the paper's renormalised product of the parts' distributions.
    """
    if bool(networks) != (words is not None) or not (networks or log_linear):
        raise RelvoteError(
            "A voter needs 'networks' together with 'words', or 'log_linear', or all three."
        )
    parts = {f"networks.{name}": network for name, network in _by_name(networks or {}).items()}
    if words is not None:
        parts["words"] = words
    if log_linear is not None:
        parts["log_linear"] = log_linear
    return Model(
        "voter", _forward_voter, init=_init_voter, layers=[*parts.values()], refs={**parts}
    )


def build_committee(
    voters: dict[str, Any],
    tok2vec: Model | None = None,
    label_smoothing: float = 0.0,
    vote: str = "majority",
    min_unrelated: int = 0,
    cascade: bool = False,
) -> Committee:
    """Named voters with separate weights and losses.

    The pipe runs `tok2vec` once for the voters that read it. `label_smoothing` is the share of
    each training target that is spread over all classes. The `vote` is by `majority`, or by the
    `mean` of the probabilities. A combination of two entity types is skipped if training judged it
    `min_unrelated` times and never found it related; with 0, none is. With `cascade`, training
    looks on dev for pairs that the first voter, in order of name, can rule out alone.
    """
    check_choice("vote", vote, ("majority", "mean"))
    check_range("label_smoothing", label_smoothing, 0, 1)
    check_range("min_unrelated", min_unrelated, 0)
    if not voters:
        raise RelvoteError("A committee needs at least one voter in its 'voters' block.")
    voters = _by_name(voters)
    if tok2vec is not None and not any(
        n.name == "encoded" for v in voters.values() for n in v.walk()
    ):
        raise RelvoteError("No voter reads the committee's 'tok2vec'. Give one 'Encoded' words.")
    # spaCy finds and replaces listeners among the layers. The refs are the voters alone.
    layers = [*voters.values(), *([] if tok2vec is None else [tok2vec])]
    attrs = {"label_smoothing": label_smoothing, "vote": vote, "min_unrelated": min_unrelated}
    attrs["cascade"] = cascade
    return Model("committee", _forward, init=_init, layers=layers, refs={**voters}, attrs=attrs)


def get_tok2vec(committee: Committee) -> Model | None:
    return committee.layers[-1] if len(committee.layers) > len(committee.ref_names) else None


def _by_name(blocks: Mapping[str, Any]) -> dict[str, Model]:
    """The layers of a config section, which the config system cannot type-check itself."""
    for name, layer in blocks.items():
        if not isinstance(layer, Model):
            raise RelvoteError(f"The model's block '{name}' needs an @architectures line.")
    return dict(sorted(blocks.items()))


def _networks(voter: Model) -> list[Model]:
    return [voter.get_ref(name) for name in voter.ref_names if name.startswith("networks.")]


def _init_voter(model: Model, X: Schema, Y: Floats2d) -> None:
    if model.has_ref("log_linear"):
        model.get_ref("log_linear").initialize(X, Y)
    if model.has_ref("words"):
        words = model.get_ref("words").initialize(X, Y)
        for network in _networks(model):
            network.set_dim("nI", words.get_dim("nO"), force=True)
            network.initialize(X, Y)


def _forward_voter(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    from_networks, from_features = [], []
    if model.has_ref("words"):
        layer = model.get_ref("words")
        values, backprop_words = layer(batch, is_train)
        words = WordRows(values, layer.attrs["in_context"], learns(layer))
        from_networks = [network((batch, words), is_train) for network in _networks(model)]
    if model.has_ref("log_linear"):
        from_features = [model.get_ref("log_linear")(batch, is_train)]

    def backprop(d_logits: Floats2d) -> None:
        if from_networks:
            backprop_words(
                reduce(add, (backprop_part(d_logits) for _, backprop_part in from_networks))
            )
        for _, backprop_part in from_features:
            backprop_part(d_logits)

    return reduce(add, (logits for logits, _ in from_networks + from_features)), backprop


def _init(model: Model, X: Schema, Y: Floats2d) -> None:
    for name in model.ref_names:
        model.get_ref(name).initialize(X, Y)


def _forward(
    model: Model, X: tuple[Batch, Sequence[str]] | list[Doc], is_train: bool
) -> tuple[Floats3d, Callable]:
    if isinstance(X, list):
        # `spacy debug model` passes Docs, and only the pipe can find their pairs.
        return model.attrs[PREDICT_DOCS](X).probabilities, lambda _: None
    batch, names = X
    outputs = [model.get_ref(name)(batch, is_train) for name in names]

    def backprop(d_logits: Floats3d) -> None:
        for (_, backprop_voter), d_voter in zip(outputs, d_logits, strict=True):
            backprop_voter(d_voter)

    return model.ops.xp.concatenate([logits[None] for logits, _ in outputs]), backprop
