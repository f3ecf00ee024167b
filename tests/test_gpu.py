"""Training and prediction on CUDA. Skipped where there is none."""

import numpy as np
import pytest
import spacy
from thinc.api import SGD, require_cpu

from spacy_relvote.layers.weights import get_weights
from spacy_relvote.presets import PRESETS

from .devices import needs_cuda, on_device
from .samples import blank_with_vectors, clauses, examples_of, initialized, random_doc
from .systems import every_kind_of_voter

pytestmark = needs_cuda


@pytest.fixture(autouse=True)
def restore_device():
    with on_device("cpu"):
        yield


def build(device):
    spacy.require_gpu() if device == "gpu" else require_cpu()
    nlp = blank_with_vectors()
    docs = [random_doc(nlp.vocab, seed) for seed in range(40)]
    pipe, _ = initialized(nlp, docs, **every_kind_of_voter())
    return nlp, pipe, docs


@pytest.mark.parametrize("optimizer", ["AdaDelta", "AdamW", "SGD"])
def test_updates_equal_those_on_the_cpu(optimizer):
    outcomes, stored = [], None
    for device in ("cpu", "gpu"):
        nlp, pipe, docs = build(device)
        stored = stored or pipe.to_bytes()
        pipe.from_bytes(stored)
        if optimizer == "SGD":
            sgd = SGD(0.5, use_averages=False)
        else:
            sgd = spacy.registry.optimizers.get(f"spacy-relvote.{optimizer}.v1")()
        losses = [nlp.update(examples_of(docs), sgd=sgd)["relation_voter"] for _ in range(4)]
        outcomes.append((losses, pipe.predict(docs).probabilities))
    (cpu_losses, on_cpu), (gpu_losses, on_gpu) = outcomes
    assert cpu_losses[-1] < cpu_losses[0]
    assert gpu_losses == pytest.approx(cpu_losses, rel=1e-3)
    np.testing.assert_allclose(on_gpu, on_cpu, atol=2e-3)


def test_training_with_every_dropout_lowers_the_loss():
    spacy.require_gpu()
    nlp = blank_with_vectors()
    settings = {name: PRESETS["efficiency"][name] for name in ("model", "features")}
    pipe, examples = initialized(nlp, clauses(nlp.vocab), **settings)
    sgd = spacy.registry.optimizers.get("spacy-relvote.AdamW.v1")()
    losses = [nlp.update(examples, drop=0.5, sgd=sgd)[pipe.name] for _ in range(60)]
    assert losses[-1] < losses[0] / 2


def test_weights_are_on_the_gpu_and_come_back_as_numpy():
    _, pipe, _ = build("gpu")
    shims = [shim for node in pipe.model.walk() for shim in node.shims]
    assert {shim.device.type for shim in shims if hasattr(shim, "classifier")} == {"cuda"}
    assert {type(each) for each in get_weights(pipe.model).values()} == {np.ndarray}
