"""The output layer of a `spancat` that is trained beside the relations."""

from thinc.api import Linear, Logistic, Model, Ops, chain, zero_init
from thinc.types import Floats2d, FloatsXd, Shape

_FIRST_LOGIT = -3.0


def build_span_scorer() -> Model[Floats2d, Floats2d]:
    """As `spacy.LinearLogistic.v1`, but it starts by finding no span.

    spaCy's starts by giving half of all spans each label, and their pairs run into millions.
    """
    return chain(Linear(init_W=zero_init, init_b=_init_bias), Logistic())


def _init_bias(ops: Ops, shape: Shape) -> FloatsXd:
    return ops.alloc_f(shape) + _FIRST_LOGIT
