"""The fast path against the literal version of the paper's formulas."""

from collections import Counter

import numpy as np
import pytest
import spacy
import torch
from thinc.api import SGD

from spacy_relvote.annotation.arguments import get_arguments
from spacy_relvote.features import extractor
from spacy_relvote.features.templates import PAPER_TEMPLATES
from spacy_relvote.layers.weights import get_weights
from spacy_relvote.pairs.classes import BACKWARD, FORWARD, Link

from .literal import Literal
from .literal_features import Chunked, atoms, feature_keys, head_of, token_keys
from .samples import WORDS, blank_with_vectors, initialized, random_doc
from .systems import TOKEN_FEATURES, every_kind_of_voter


@pytest.fixture(params=[blank_with_vectors, lambda: spacy.blank("en")], ids=["vectors", "none"])
def setup(request):
    nlp = request.param()
    docs = [random_doc(nlp.vocab, seed) for seed in range(40)]
    pipe, examples = initialized(nlp, docs, **every_kind_of_voter(), batch_tokens=200)
    rng = np.random.default_rng(0)
    for weight in get_weights(pipe.model).values():
        weight += rng.normal(scale=0.1, size=weight.shape)
    return nlp, pipe, examples


def test_outputs_match_on_new_text(setup, monkeypatch):
    monkeypatch.setattr(extractor, "_BLOCK_SIZE", 50)
    nlp, pipe, _ = setup
    words = [*WORDS, "Unseen", "Unknown"]
    docs = [random_doc(nlp.vocab, seed, words) for seed in range(100, 160)]
    literal = Literal(nlp)
    instances = [instance for doc in docs for instance in literal.instances(doc)]
    predictions = pipe.predict(docs)
    spans = predictions.candidates.arguments.spans
    pairs = [(spans[a], spans[b]) for a, b in predictions.candidates.pairs]
    assert len(pairs) > 100
    assert pairs == [(each.first, each.second) for each in instances]
    expected = literal.logits(instances).softmax(dim=2).detach()
    np.testing.assert_allclose(predictions.probabilities, expected, atol=1e-5)


def test_loss_and_gradients_match(setup):
    nlp, pipe, examples = setup
    literal = Literal(nlp)
    instances, gold = [], []
    for example in examples:
        for instance in literal.instances(example.reference):
            links = [
                Link(each.label, FORWARD if each.head == instance.first else BACKWARD)
                for each in example.reference._.relations
                if {each.head, each.tail} == {instance.first, instance.second}
            ]
            instances.append(instance)
            gold.append(pipe.learned.classes.links.index(tuple(links)))
    losses = [
        torch.nn.functional.cross_entropy(logits, torch.tensor(gold))
        for logits in literal.logits(instances)
    ]
    sum(losses).backward()

    reported = nlp.update(examples, sgd=SGD(1.0, L2=0.0, grad_clip=0.0, use_averages=False))
    assert reported["relation_voter"] == pytest.approx(sum(losses).item() / len(losses), rel=1e-5)
    for name, after in get_weights(pipe.model).items():
        if not after.size:
            continue
        before = literal.weights[name]
        assert before.grad.abs().max() > 1e-4, name
        np.testing.assert_allclose(before.detach().numpy() - after, before.grad, atol=2e-6)


def test_inventory_holds_the_features_seen_twice(setup):
    nlp, pipe, examples = setup
    counts, fired = Counter(), set()
    literal = Literal(nlp)
    for example in examples:
        instances = literal.instances(example.reference)
        spans = get_arguments(example.reference, None)
        mentions = {span: span for span in sorted(spans, key=lambda m: (head_of(m).i, m.start))}
        keys = token_keys(example.reference, mentions, TOKEN_FEATURES)
        instances = [(mentions[each.first], mentions[each.second]) for each in instances]
        for first, second in instances:
            found = atoms(first, second, mentions, Chunked(example.reference), keys)
            counts.update(feature_keys(found, literal.templates))
            fired.update(name for name in PAPER_TEMPLATES if feature_keys(found, [name]))
    assert fired == set(PAPER_TEMPLATES)
    assert pipe.learned.schema.indicators.tolist() == sorted(k for k in counts if counts[k] > 1)


def test_a_prediction_does_not_depend_on_its_batch_mates(setup):
    nlp, pipe, _ = setup
    docs = [random_doc(nlp.vocab, seed) for seed in range(200, 230)]
    alone = np.concatenate([pipe.predict([doc]).probabilities for doc in docs], axis=1)
    np.testing.assert_allclose(pipe.predict(docs).probabilities, alone, atol=1e-5)
