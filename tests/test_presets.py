"""Each preset through `spacy train`, and its pipeline loaded again, on each device."""

import sys

import numpy as np
import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin

from spacy_relvote import RelvoteError
from spacy_relvote.layers.committee import PREDICT_DOCS
from spacy_relvote.layers.weights import get_weights
from spacy_relvote.presets import make_config, override
from spacy_relvote.presets.defaults import IS_DEFAULT

from .devices import needs_cuda, on_device
from .samples import blank_with_vectors, clauses, examples_of, initialized, triples

DEVICES = [
    ("cpu", "cpu"),
    pytest.param("cpu", "gpu", marks=needs_cuda),
    pytest.param("gpu", "cpu", marks=needs_cuda),
]


def predict(path, device):
    with on_device(device):
        nlp = spacy.load(path)
        docs = [example.predicted for example in examples_of(clauses(nlp.vocab))]
        probabilities = nlp.get_pipe("relation_voter").predict(docs).probabilities
        return probabilities, [triples(doc) for doc in nlp.pipe(docs)]


@pytest.mark.parametrize(("trains", "loads"), DEVICES)
@pytest.mark.parametrize("preset", ["efficiency", "accuracy", "transformer-small", "paper"])
def test_a_preset_trains_on_one_device_and_runs_on_another(
    preset, trains, loads, tmp_path, request
):
    base = blank_with_vectors()
    base.to_disk(tmp_path / "base")
    DocBin(store_user_data=True, docs=clauses(base.vocab)).to_disk(tmp_path / "data.spacy")
    settings = dict.fromkeys(["paths.train", "paths.dev"], str(tmp_path / "data.spacy"))
    settings |= {"training.max_steps": 60, "training.eval_frequency": 60, "training.dropout": 0.1}
    if preset == "transformer-small":
        settings["model.tok2vec.name"] = str(request.getfixturevalue("bert"))
        settings["training.optimizer.learn_rate"] = 0.01
    config = override(make_config(preset, base=str(tmp_path / "base"), lang="en"), settings)
    config.to_disk(tmp_path / "config.cfg", interpolate=False)
    with on_device(trains):
        train(tmp_path / "config.cfg", tmp_path / "out", use_gpu=0 if trains == "gpu" else -1)

    at_home, relations = predict(tmp_path / "out" / "model-best", trains)
    assert relations == [triples(doc) for doc in clauses(base.vocab)]
    if loads != trains:
        abroad, same_relations = predict(tmp_path / "out" / "model-best", loads)
        assert same_relations == relations
        np.testing.assert_allclose(abroad, at_home, atol=1e-4)


def test_add_pipe_builds_the_model_of_the_starter_preset():
    def first_weights(settings):
        nlp = blank_with_vectors()
        pipe = nlp.add_pipe("relation_voter", config=settings)
        spacy.util.fix_random_seed(0)
        pipe.initialize(lambda: examples_of(clauses(nlp.vocab)))
        return (
            get_weights(pipe.model),
            pipe.model.attrs | {IS_DEFAULT: True, PREDICT_DOCS: None},
            pipe.batch_tokens,
            pipe.decoder,
        )

    preset = make_config("starter", base="blank:en", lang="en")["components"]["relation_voter"]
    del preset["factory"]
    np.testing.assert_equal(first_weights({}), first_weights(preset))


def test_the_default_features_take_settings_and_reach_the_default_networks(nlp):
    shape = {"@misc": "spacy-relvote.Attribute.v1", "attribute": "SHAPE"}
    features = {"margin": 5, "token_features": {"shape": shape}}
    pipe, _ = initialized(nlp, clauses(nlp.vocab), model={}, features=features)
    assert pipe.extractor.margin == 5
    assert [*pipe.learned.schema.token_values] == ["pos", "shape", "types", "wordnet"]
    assert "cnn.networks.net.tables.shape" in get_weights(pipe.model)


def test_the_papers_committee_keeps_its_registered_name(nlp):
    config = {"model": {"@architectures": "spacy-relvote.PaperCommittee.v1"}}
    voters = nlp.add_pipe("relation_voter", config=config).voters
    assert voters == ("cnn", "gru", "hybrid_cnn", "hybrid_gru")


def test_the_transformer_preset_names_its_missing_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(RelvoteError, match="pip install transformers"):
        make_config("transformer", base="blank:en", lang="en")
