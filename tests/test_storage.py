import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import spacy
from spacy.tokens import Doc

from spacy_relvote import RelvoteError
from spacy_relvote.decoding.calibration import Calibration
from spacy_relvote.training.corpus import read_examples

from .commands import run, train_command
from .samples import blank_with_vectors, clause, clauses, triples

FORMAT_1 = Path(__file__).parent / "format-1"
RELEASE_0_3_0 = Path(__file__).parent / "release-0.3.0"


def probabilities(nlp):
    return nlp.get_pipe("relation_voter").predict(clauses(nlp.vocab)).probabilities


@pytest.fixture
def saved(trained, tmp_path):
    trained.to_disk(tmp_path)
    return tmp_path


def test_disk_bytes_pickle_and_sourcing_keep_the_predictions(trained, saved):
    from_bytes = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    sourced = blank_with_vectors()
    sourced.add_pipe("relation_voter", source=spacy.load(saved))
    for copy in (spacy.load(saved), from_bytes, pickle.loads(pickle.dumps(trained)), sourced):
        np.testing.assert_array_equal(probabilities(copy), probabilities(trained))


def test_the_files_are_json_and_safetensors(saved):
    folder = saved / "relation_voter"
    assert sorted(path.name for path in folder.iterdir()) == ["cfg", "weights.safetensors"]
    assert json.loads((folder / "cfg").read_text())["format_version"] == 2
    assert "voters.hybrid.log_linear.table" in safetensors.numpy.load_file(
        folder / "weights.safetensors"
    )


def test_a_cut_off_model_is_an_error(saved):
    weights = saved / "relation_voter" / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-10])
    with pytest.raises(RelvoteError, match="damaged"):
        spacy.load(saved)


def test_a_later_format_is_an_error(saved):
    (saved / "relation_voter" / "cfg").write_text('{"format_version": 99}')
    with pytest.raises(RelvoteError, match=r"version 99.*Upgrade"):
        spacy.load(saved)


def test_other_model_settings_are_an_error(saved):
    setting = "components.relation_voter.model.voters.cnn.networks.net0.n_filters"
    with pytest.raises(RelvoteError, match=r"does not fit.*cnn.networks.net0"):
        spacy.load(saved, config={setting: 9})


def test_predictions_survive_serialisation(trained):
    doc = trained(clause(trained.vocab))
    (before,), (after,) = doc._.relations, Doc(doc.vocab).from_bytes(doc.to_bytes())._.relations
    assert (after.score, after.votes) == (before.score, before.votes)


def test_a_pipeline_and_corpus_of_format_1_give_their_recorded_results():
    """These files stand for what users have stored. They are never to be regenerated."""
    nlp = spacy.load(FORMAT_1 / "pipeline")
    examples = list(read_examples(nlp, path=FORMAT_1 / "corpus.spacy"))
    expected = json.loads((FORMAT_1 / "expected.json").read_text())
    assert [list(map(list, triples(each.reference))) for each in examples] == expected["gold"]
    predictions = nlp.get_pipe("relation_voter").predict([each.predicted for each in examples])
    np.testing.assert_allclose(predictions.probabilities, expected["probabilities"], atol=1e-4)


def test_a_calibrated_pipeline_of_0_3_0_gives_its_recorded_relations():
    nlp = spacy.load(RELEASE_0_3_0 / "pipeline")
    docs = nlp.pipe(eg.predicted for eg in read_examples(nlp, path=RELEASE_0_3_0 / "corpus.spacy"))
    found = [
        [[r.head.start, r.label, r.tail.start, pytest.approx(r.score, abs=1e-4)] for r in relations]
        for relations in (doc._.relations for doc in docs)
    ]
    assert found == json.loads((RELEASE_0_3_0 / "expected.json").read_text()) and all(found[:2])


def test_a_config_of_0_3_0_trains_and_is_still_calibrated(tmp_path):
    command = train_command(RELEASE_0_3_0, train="corpus.spacy", dev="corpus.spacy")
    run(*command, "--output", tmp_path, "--training.max_steps", 20)
    decoder = spacy.load(tmp_path / "model-best").get_pipe("relation_voter").decoder
    assert decoder.calibration != Calibration() and decoder.thresholds


def test_changed_bytes_are_an_error(saved):
    weights = saved / "relation_voter" / "weights.safetensors"
    content = weights.read_bytes()
    weights.write_bytes(content[:-40] + bytes([content[-40] ^ 1]) + content[-39:])
    with pytest.raises(RelvoteError, match="damaged"):
        spacy.load(saved)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("features.templates", ["HM1"]),
        ("features.margin", 2),
        ("model.voters.cnn.networks.net0.margin", 1),
        ("model.voters.hybrid.networks.net0.direction", "forward"),
        ("model.voters.gru.words.vector_scale", 0.1),
    ],
)
def test_settings_that_change_what_the_weights_mean_are_an_error(saved, setting, value):
    with pytest.raises(RelvoteError, match=f"trained with '{setting}'"):
        spacy.load(saved, config={f"components.relation_voter.{setting}": value})
