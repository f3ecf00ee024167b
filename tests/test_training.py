"""The optimizer, max-norm, dropout, batching and the feature cache."""

import numpy as np
import pytest
import torch
from spacy.tokens import Doc
from spacy.training import Example

from spacy_relvote import Relation, RelvoteError
from spacy_relvote.features.extractor import Extractor
from spacy_relvote.layers.batch import Batch
from spacy_relvote.layers.inputs import InputSpec
from spacy_relvote.layers.optimizers import build_adadelta
from spacy_relvote.layers.weights import get_weights
from spacy_relvote.training.batcher import build_batcher
from spacy_relvote.training.corpus import N_PAIRS

from .samples import clause, clauses, cnn, committee, gru, initialized, random_doc, triples, voter


@pytest.mark.parametrize("by_rows", [False, True])
def test_adadelta_matches_torch(by_rows):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(30, 4))
    parameter = torch.tensor(weights, requires_grad=True)
    reference = torch.optim.Adadelta([parameter], lr=0.8, rho=0.95, eps=1e-6)
    optimizer = build_adadelta(learn_rate=0.8)
    for _ in range(200):
        rows = rng.choice(30, size=4, replace=False)
        gradient = np.zeros_like(weights)
        gradient[rows] = rng.normal(size=(4, 4))
        parameter.grad = torch.tensor(gradient)
        reference.step()
        if by_rows:
            optimizer.update_rows((0, "W"), weights, rows, gradient[rows])
        else:
            optimizer((0, "W"), weights, gradient)
            assert not gradient.any()
    np.testing.assert_allclose(weights, parameter.detach(), atol=1e-12)


def test_adadelta_fits_a_small_corpus(nlp):
    _, examples = initialized(nlp, clauses(nlp.vocab))
    optimizer = build_adadelta(eps=1e-4)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["rel_micro_f"] == 1


def test_only_the_words_of_a_batch_are_updated(nlp):
    pipe, examples = initialized(nlp, clauses(nlp.vocab))
    table = get_weights(pipe.model)["cnn.words.table"]
    nlp.update(examples[:1], sgd=build_adadelta())
    changed = {nlp.vocab.strings[key] for key in pipe.learned.schema.words[table.any(1)].tolist()}
    assert changed == {token.text for token in examples[0].reference}


def test_max_norm_limits_the_weights_that_the_paper_limits(nlp):
    model = committee(both=voter(cnn(max_norm=0.1), gru(max_norm=0.1), log_linear=True))
    pipe, examples = initialized(nlp, clauses(nlp.vocab), model=model)
    nlp.update(examples, sgd=build_adadelta())
    for name, weight in get_weights(pipe.model).items():
        if weight.ndim > 1 and "words" not in name:
            longest = np.linalg.norm(weight, axis=-2).max()
            if name.endswith(("filters", "log_linear.table")):
                assert longest > 0.2, name
            else:
                assert longest == pytest.approx(0.1), name


def test_dropout_applies_in_training_only(nlp):
    pipe, examples = initialized(nlp, clauses(nlp.vocab))
    docs = [example.predicted for example in examples]
    before = pipe.predict(docs).probabilities
    losses = [pipe.update(examples, drop=rate)[pipe.name] for rate in (0.0, 0.0, 0.5, 0.5)]
    assert losses[0] == losses[1] and len(set(losses)) == 3
    np.testing.assert_array_equal(pipe.predict(docs).probabilities, before)


def test_features_are_extracted_once_until_an_example_changes(nlp, monkeypatch):
    pipe, examples = initialized(nlp, clauses(nlp.vocab))
    extracted, extract = [], Extractor.__call__

    def counting(self, candidates, schema):
        extracted.append(len(candidates.docs))
        return extract(self, candidates, schema)

    monkeypatch.setattr(Extractor, "__call__", counting)
    first, second = (nlp.update(examples, sgd=False)[pipe.name] for _ in range(2))
    assert first == second and extracted == [len(examples)]
    examples[0].reference._.relations = []
    examples[1].predicted[2].dep_ = "amod"
    assert nlp.update(examples, sgd=False)[pipe.name] != first
    assert extracted == [len(examples), 2]


def test_gold_is_matched_across_another_tokenisation(nlp):
    pipe, examples = initialized(nlp, clauses(nlp.vocab))
    expected = pipe.update(examples[:1])
    merged = clause(nlp.vocab)
    with merged.retokenize() as retokenizer:
        retokenizer.merge(merged[1:4])
    assert triples(merged) == [("Ada", "works_for", "Acme")]
    assert pipe.update([Example(examples[0].predicted, merged)]) == expected
    merged._.relations = [Relation(*merged.ents[::-1], "works_for")]
    assert pipe.update([Example(examples[0].predicted, merged)]) != expected


def test_an_example_that_would_train_wrongly_is_refused(nlp):
    gold = clause(nlp.vocab)
    words, ents = [token.text for token in gold], ["B-PERSON", "O", "O", "O", "B-ORG", "O"]
    unparsed = Doc(nlp.vocab, words=words, ents=ents)
    unparsed._.relations = [Relation(*unparsed.ents, "works_for")]
    initialized(nlp, [unparsed])
    with pytest.raises(RelvoteError, match="initialised on Docs without a parse"):
        nlp.update([Example(gold, gold)])
    with pytest.raises(RelvoteError, match="differ in whitespace"):
        nlp.update([Example(unparsed, gold)])


@pytest.mark.parametrize("network", [cnn(), gru()], ids=["cnn", "gru"])
def test_a_network_keeps_every_tensor_on_its_device(nlp, network):
    """torch's `meta` device has no data, but refuses to mix with CPU tensors as a GPU does."""
    docs = [random_doc(nlp.vocab, seed) for seed in range(10)]
    pipe, _ = initialized(nlp, docs, model=committee(only=voter(network)))
    schema = pipe.learned.schema
    batch = Batch(
        next(pipe.extractor(pipe.predict(docs).candidates, schema)), schema, nlp.vocab, None
    )
    shim = pipe.model.get_ref("only").get_ref("networks.net0").shims[0]
    classifier = shim.classifier.to("meta")
    words = torch.empty(len(batch.word_rows), 8, device="meta", requires_grad=True)
    inputs = batch.network_inputs(InputSpec("sentence", None, None), False, torch.device("meta"))
    classifier(words, inputs, dropout=0.5).sum().backward()
    classifier.limit_norms(3.0)
    sequences = inputs.sequences
    tensors = [*inputs.fixed, *inputs.table_rows.values(), sequences.grid, *sequences.windows((1,))]
    tensors += [*sequences.packing((False,))[1:], words.grad]
    assert {tensor.device.type for tensor in tensors} == {"meta"}


def test_batches_hold_fifty_pairs_and_a_small_corpus_is_repeated(nlp):
    examples = [Example(nlp("a"), nlp("a")) for _ in range(7)]
    for example in examples:
        example.predicted.user_data[N_PAIRS] = 20
    assert [len(batch) for batch in build_batcher(min_steps=1)(examples)] == [3, 3, 1]
    assert [len(batch) for batch in build_batcher(min_steps=4)(examples)] == [3, 3, 1, 3, 3, 1]
