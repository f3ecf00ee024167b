"""Direction, symmetric labels, several labels on a pair, and what nobody judged."""

import numpy as np
import pytest

from spacy_relvote import Relation, RelvoteError, set_unjudged
from spacy_relvote.layers.optimizers import build_adadelta
from spacy_relvote.layers.weights import get_weights
from spacy_relvote.pairs.classes import BACKWARD, EXCLUDED, FORWARD, Classes, Link

from .samples import clause, clauses, examples_of, fit, initialized, triples


def relabelled(nlp, relations_of):
    """The sample clauses, with the relations of each "visited" replaced."""
    docs = clauses(nlp.vocab)
    for doc in docs:
        if doc[1].text == "visited":
            doc._.relations = relations_of(*doc.ents)
    return docs


def test_two_labels_and_both_directions_on_a_pair(nlp):
    docs = relabelled(nlp, lambda a, b: [Relation(a, b, "works_for"), Relation(b, a, "hosts")])
    _, examples = initialized(nlp, docs)
    fit(nlp, examples)
    doc = nlp(clause(nlp.vocab, verb="visited"))
    assert triples(doc) == [("Ada", "works_for", "Acme"), ("Acme", "hosts", "Ada")]
    assert doc._.relations[0].votes["hybrid"] == "hosts (reversed) + works_for"
    assert doc._.relations[1].votes["hybrid"] == "hosts + works_for (reversed)"


@pytest.mark.parametrize("declared_in", ["data", "setting"])
def test_a_symmetric_label_has_one_class_and_matches_either_way(nlp, declared_in):
    docs = relabelled(nlp, lambda a, b: [Relation(b, a, "near", symmetric=declared_in == "data")])
    pipe, examples = initialized(nlp, docs)
    if declared_in == "setting":
        pipe.initialize(lambda: examples, symmetric=["near"])
    assert len(pipe.label_data) == 1 + 2 + 2 + 1
    fit(nlp, examples)
    (relation,) = nlp(clause(nlp.vocab, verb="visited"))._.relations
    assert (relation.head.text, relation.label, relation.symmetric) == ("Ada", "near", True)
    assert nlp.evaluate(examples)["rel_per_type"]["near"]["f"] == 1


def test_a_rare_set_is_shared_between_its_parts():
    a, b = Link("a", FORWARD), Link("b", BACKWARD)
    pair = frozenset([a, b])
    rare, common = (Classes.learn("ab", (), [pair] * n, min_set_count=3) for n in (2, 3))
    assert rare.target(pair).tolist() == [0, 0.5, 0, 0, 0.5]
    assert common.target(pair).tolist() == [0, 0, 0, 0, 0, 1]
    assert common.target(frozenset([a]), {"b"}).tolist() == [0, 1, 0, *[EXCLUDED] * 3]


def changes_after_update(nlp, pipe, doc):
    before = {name: weight.copy() for name, weight in get_weights(pipe.model).items()}
    nlp.update(examples_of([doc]), sgd=build_adadelta())
    return {name: weight - before[name] for name, weight in get_weights(pipe.model).items()}


def test_an_unjudged_pair_gives_no_gradient(nlp):
    pipe, _ = initialized(nlp, clauses(nlp.vocab))
    doc = clause(nlp.vocab, verb="visited")
    set_unjudged(doc, pairs=[doc.ents[::-1]])
    assert not any(change.any() for change in changes_after_update(nlp, pipe, doc).values())


def test_an_unjudged_label_gives_its_classes_no_gradient(nlp):
    pipe, _ = initialized(nlp, clauses(nlp.vocab))
    doc = clause(nlp.vocab, verb="visited")
    set_unjudged(doc, labels=["founded_by"])
    change = changes_after_update(nlp, pipe, doc)["cnn.networks.net0.output_bias"]
    assert pipe.labels == ("founded_by", "works_for")
    assert np.sign(change).tolist() == [1, 0, 0, -1, -1]


def test_a_label_that_initialize_did_not_see_is_an_error(nlp):
    initialized(nlp, clauses(nlp.vocab))
    with pytest.raises(RelvoteError, match="'owns' was not in the data"):
        nlp.update(examples_of(relabelled(nlp, lambda a, b: [Relation(a, b, "owns")])))


def test_label_data_fixes_the_classes(nlp):
    pipe, examples = initialized(nlp, clauses(nlp.vocab))
    pipe.initialize(lambda: examples[:1], labels=pipe.label_data)
    assert pipe.labels == ("founded_by", "works_for")
