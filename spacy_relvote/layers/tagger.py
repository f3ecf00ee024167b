"""The entity tagger's model: an encoder, and the head that labels spans."""

from collections.abc import Callable, Sequence

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import check_range
from ..networks.span_classifier import SpanClassifier
from .shim import ModuleShim


def build_tagger(tok2vec: Model, hidden_width: int = 128, dropout: float = 0.3) -> Model:
    """`dropout` applies to the encoder's output and to the hidden layer."""
    check_range("hidden_width", hidden_width, 1)
    check_range("dropout", dropout, 0, 1)
    return Model(
        "entity_tagger",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={"hidden_width": hidden_width, "dropout": dropout},
        shims=[ModuleShim(SpanClassifier, "learn_rate")],
    )


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    """The encoder's output. Which spans the head reads depends on it, so the pipe runs that."""
    return model.get_ref("tok2vec")(docs, is_train)
