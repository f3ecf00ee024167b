from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch

from spacy_relvote import RelvoteError
from spacy_relvote.calibration import Calibration, calibration_error
from spacy_relvote.pipeline.confidence import fit_calibration, report_confidence

from .samples import blank_with_vectors, examples_of, fit, initialized, random_doc, small_committee


@pytest.fixture(scope="module")
def unsure():
    """A pipeline fitted to random labels, and examples that it has not seen."""
    nlp = blank_with_vectors()
    _, examples = initialized(nlp, [random_doc(nlp.vocab, seed) for seed in range(60)])
    fit(nlp, examples, steps=25)
    return nlp, examples_of([random_doc(nlp.vocab, seed) for seed in range(100, 300)])


def reload(nlp, **settings):
    config = nlp.config.merge({"components": {"relation_voter": settings}})
    loaded = spacy.util.load_model_from_config(config, vocab=nlp.vocab)
    loaded.get_pipe("relation_voter").from_bytes(nlp.get_pipe("relation_voter").to_bytes())
    return loaded.get_pipe("relation_voter")


def found(pipe, examples):
    docs = pipe.pipe(example.predicted.copy() for example in examples)
    return {
        (
            number,
            each.head.start,
            each.head.end,
            each.tail.start,
            each.tail.end,
            each.label,
        ): each.score
        for number, doc in enumerate(docs)
        for each in doc._.relations
    }


def test_a_fit_recovers_a_known_distortion():
    rng = np.random.default_rng(0)
    stated = rng.uniform(0.05, 0.99, 20_000)
    true = torch.sigmoid(0.6 * torch.logit(torch.tensor(stated)) - 0.8).numpy()
    is_right = rng.random(len(true)) < true
    calibration = Calibration.fit(stated, is_right)
    assert calibration == pytest.approx((0.6, -0.8), abs=0.05)
    assert calibration_error(stated, is_right) > 0.15
    assert calibration_error(calibration(stated), is_right) < 0.015


@pytest.mark.parametrize("is_right", [[], [1], [1] * 500, [0] * 500, [1] * 250 + [0] * 250])
def test_a_fit_on_degenerate_data_keeps_the_order_of_scores(is_right):
    calibration = Calibration.fit(np.linspace(0.1, 1, len(is_right)), np.array(is_right))
    assert np.all(np.diff(calibration(np.linspace(0.1, 0.9, 5))) > 0)


def test_calibration_error_weighs_each_range_by_its_size():
    scores, is_right = np.array([0.95, 0.95, 1.0, 0.25]), np.array([1, 0, 1, 1])
    assert calibration_error(scores, is_right) == pytest.approx((0.9 + 0.75) / 4)


def test_a_threshold_keeps_exactly_the_relations_that_reach_it(unsure):
    nlp, examples = unsure
    everything = found(reload(nlp, threshold=0.0), examples)
    for threshold in (0.3, {"x": 0.7, "y": 0.2}, {"x": 0.1}):
        least = threshold if isinstance(threshold, dict) else dict.fromkeys("xy", threshold)
        kept = {key: s for key, s in everything.items() if s >= least.get(key[-1], 0.4)}
        assert 0 < len(kept) < len(everything)
        assert found(reload(nlp, threshold=threshold), examples) == kept


def test_a_committee_that_votes_by_mean_has_a_threshold_by_default(unsure):
    nlp, examples = unsure
    by_mean = reload(nlp, model={**small_committee(), "vote": "mean"})
    assert found(by_mean, examples) == found(reload(nlp, threshold=0.4), examples)
    assert found(by_mean, examples) != found(reload(nlp), examples)


@pytest.mark.parametrize(("threshold", "message"), [(50, "from 0 to 1"), ({"z": 0.5}, "lists z")])
def test_a_bad_threshold_is_explained(unsure, threshold, message):
    with pytest.raises(RelvoteError, match=message):
        reload(unsure[0], threshold=threshold)


def test_the_reported_trade_is_what_each_threshold_scores(unsure):
    nlp, examples = unsure
    pipe = reload(nlp)
    docs = [example.predicted for example in examples]
    predictions = pipe.predict(docs)
    for row in report_confidence([predictions], examples, {})["thresholds"]:
        pipe.set_annotations(docs, replace(predictions, threshold=row["threshold"]))
        scores = pipe.score(examples)
        assert [row[key] for key in "prf"] == [scores[f"rel_micro_{key}"] for key in "prf"]


def test_a_calibration_lowers_the_error_and_is_stored(unsure):
    nlp, examples = unsure
    pipe = reload(nlp)

    def error():
        predictions = pipe.predict(example.predicted for example in examples)
        return report_confidence([predictions], examples, {})["calibration_error"], predictions

    before, predictions = error()
    pipe.set_calibration(fit_calibration([predictions], examples, {}))
    assert error()[0] < before / 2
    assert found(reload(nlp).from_bytes(pipe.to_bytes()), examples) == found(pipe, examples)
