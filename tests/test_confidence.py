from dataclasses import replace

import numpy as np
import pytest
import spacy

from spacy_relvote import RelvoteError
from spacy_relvote.decoding.calibration import Calibration, calibration_error
from spacy_relvote.evaluation.confidence import fit_decoder, report_confidence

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


def confidence(pipe, predictions, examples):
    relations = replace(pipe.decoder, threshold=0.1).decode(predictions)
    return report_confidence(relations, pipe.make_matcher(examples))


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
    evidence = stated, sentence, _, tail, doubt, _ = rng.uniform(0.05, 0.99, (6, 100_000))
    true = 1 / (1 + (1 / stated - 1) ** 0.6 * np.exp(0.8 + sentence - tail + doubt))
    is_right = rng.random(len(true)) < true
    calibration = Calibration.fit(evidence, is_right)
    assert calibration == pytest.approx((0.6, -0.8, -1, 0, 1, -1, 0), abs=0.07)
    assert calibration_error(stated, is_right) > 0.15
    assert calibration_error(calibration(evidence), is_right) < 0.015


@pytest.mark.parametrize("is_right", [[], [1], [1] * 500, [0] * 500, [1] * 250 + [0] * 250])
def test_a_fit_on_degenerate_data_keeps_the_order_of_scores(is_right):
    def without_rivals(probabilities):
        return np.outer([1, 0, 0, 0, 0, 0], probabilities)

    evidence = without_rivals(np.linspace(0.1, 1, len(is_right)))
    calibration = Calibration.fit(evidence, np.array(is_right))
    assert calibration[2:] == (0, 0, 0, 0, 0)
    assert np.all(np.diff(calibration(without_rivals(np.linspace(0.1, 0.9, 5)))) > 0)


def test_the_rivals_are_the_likeliest_relations_that_share_a_sentence_a_head_or_a_tail(unsure):
    nlp, examples = unsure
    pipe = reload(nlp, threshold=0.0)
    predictions = pipe.predict(example.predicted for example in examples)
    relations = [each for doc in pipe.decoder.decode(predictions) for each in doc]

    def groups(relation):
        first = min(relation.head, relation.tail)
        ends = ((end.start, end.end, relation.label) for end in (relation.head, relation.tail))
        return [(id(first.doc), key) for key in (first.sent.start, *ends)]

    grouped = [(each, groups(each)) for each in relations]
    expected = [
        [
            max([0, *(o.score for o, key in grouped if o is not each and key[n] == own[n])])
            for each, own in grouped
        ]
        for n in range(3)
    ]
    assert np.count_nonzero(expected, axis=1).min() > 10
    np.testing.assert_allclose(pipe.decoder.propose(predictions).evidence[1:4], expected, atol=1e-6)


def test_calibrated_scores_do_not_depend_on_other_docs(unsure):
    nlp, examples = unsure
    pipe = reload(nlp, threshold=0.0)
    pipe.decoder = replace(pipe.decoder, calibration=Calibration(1.2, 1.0, -2.0, -1.0, 0.5))
    together = found(pipe, examples[:30])
    alone = [score for example in examples[:30] for score in found(pipe, [example]).values()]
    assert alone == pytest.approx([*together.values()], abs=1e-5)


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
    for row in confidence(pipe, predictions, examples)["thresholds"]:
        pipe.set_threshold(row["threshold"])
        pipe.set_annotations(docs, predictions)
        scores = pipe.score(examples)
        assert [row[key] for key in "prf"] == [scores[f"rel_micro_{key}"] for key in "prf"]


def test_a_calibration_lowers_the_error_and_is_stored(unsure):
    nlp, examples = unsure
    pipe = reload(nlp)

    def error():
        predictions = pipe.predict(example.predicted for example in examples)
        return confidence(pipe, predictions, examples)["calibration_error"], predictions

    before, predictions = error()
    pipe.decoder = fit_decoder(pipe.decoder, [predictions], pipe.make_matcher(examples))
    assert error()[0] < before / 2
    assert found(reload(nlp).from_bytes(pipe.to_bytes()), examples) == found(pipe, examples)
