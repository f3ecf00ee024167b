import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_relvote import Relation, RelvoteError

from .samples import (
    blank_with_vectors,
    block,
    clause,
    clauses,
    cnn,
    committee,
    examples_of,
    fit,
    gru,
    initialized,
    triples,
    voter,
)


def reloaded(trained, **config):
    nlp = blank_with_vectors()
    config = {**trained.get_pipe_config("relation_voter"), **config}
    pipe = nlp.add_pipe(config.pop("factory"), config=config)
    pipe.from_bytes(trained.get_pipe("relation_voter").to_bytes())
    return nlp


def test_relations_have_direction_score_and_votes(trained):
    doc = trained(clause(trained.vocab, "Dara", "founded", "Cobalt"))
    (relation,) = doc._.relations
    assert (relation.tail, relation.head) == doc.ents
    assert relation.label == "founded_by"
    assert relation.votes == dict.fromkeys(["cnn", "gru", "hybrid"], "founded_by")
    probabilities = trained.get_pipe("relation_voter").predict([doc]).probabilities
    assert relation.score == pytest.approx(probabilities.max(axis=2).mean())
    assert trained(clause(trained.vocab, verb="visited"))._.relations == ()


def test_the_default_committee_does_not_leak_into_others(nlp):
    assert nlp.add_pipe("relation_voter").voters == ("cnn", "gru")
    own = {"model": committee(mine=voter(cnn()))}
    assert nlp.add_pipe("relation_voter", "other", config=own).voters == ("mine",)


def test_a_subset_of_voters_can_be_chosen_at_load_time(trained):
    nlp = reloaded(trained, voters=["hybrid", "cnn"])
    assert list(nlp(clause(nlp.vocab))._.relations[0].votes) == ["hybrid", "cnn"]


def test_fewer_than_two_arguments_need_no_parse(trained):
    one = Doc(trained.vocab, words=["Ada", "left"], ents=["B-PERSON", "O"])
    docs = [trained.make_doc(""), one, clause(trained.vocab), trained.make_doc("")]
    assert [len(doc._.relations) for doc in trained.pipe(docs)] == [0, 0, 1, 0]
    assert trained("")._.relations == trained(one)._.relations == ()
    assert list(trained.pipe([])) == []


def test_training_gets_past_docs_without_pairs(nlp):
    empty = [nlp.make_doc(""), Doc(nlp.vocab, words=["Ada"], ents=["B-PERSON"])]
    for doc in empty:
        doc._.relations = []
    _, examples = initialized(nlp, empty + clauses(nlp.vocab))
    assert nlp.update(examples[:2]) == {"relation_voter": 0.0}
    assert nlp.update(examples)["relation_voter"] > 0


def test_nested_arguments_from_a_span_group(nlp):
    docs = clauses(nlp.vocab)
    for doc in docs:
        outer, inner = Span(doc, 2, 5, "ORG"), Span(doc, 3, 4, "AGE")
        doc.spans["sc"] = [outer, inner, outer]
        doc._.relations = [Relation(inner, outer, "part: âge")]
    _, examples = initialized(nlp, docs, spans_key="sc")
    fit(nlp, examples, steps=10)
    assert triples(nlp(examples[0].predicted)) == [("old", "part: âge", "the old Acme")]
    with pytest.raises(RelvoteError, match=r"doc.spans\['sc'\]"):
        nlp(clause(nlp.vocab))


def test_a_table_read_as_one_sentence_is_processed_to_its_end(trained):
    n = 3000
    ents = ["B-ORG" if i % 30 == 0 else "O" for i in range(n)]
    ents[-150:] = ["B-PERSON", *["I-PERSON"] * 148, "B-ORG"]
    chain = {"heads": [0, *range(n - 1)], "deps": ["ROOT", *["conj"] * (n - 1)]}
    doc = Doc(trained.vocab, ["Acme"] * n, ents=ents, pos=["NOUN"] * n, tags=["NN"] * n, **chain)
    predictions = trained.get_pipe("relation_voter").predict([doc])
    heads = predictions.candidates.arguments.heads
    assert len(predictions.candidates.pairs) == sum(0 < b - a <= 128 for a in heads for b in heads)
    np.testing.assert_allclose(predictions.probabilities.sum(axis=2), 1, rtol=1e-5)


def test_max_between_limits_the_pairs(trained):
    candidates = {"@misc": "spacy-relvote.SentencePairs.v1", "max_between": 1}
    nlp = reloaded(trained, candidates=candidates)
    doc = clause(nlp.vocab)
    doc.ents = [Span(doc, i, i + 1, "ORG") for i in (0, 2, 3, 4)]
    pairs = nlp.get_pipe("relation_voter").predict([doc]).candidates.pairs
    assert pairs.tolist() == [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3]]


@spacy.registry.misc("test.outermost_pair")
def build_outermost_pair():
    return lambda arguments: [[len(arguments.spans) - 1, 0]]


def test_custom_candidates_may_cross_sentences_but_not_docs(trained):
    nlp = reloaded(trained, candidates={"@misc": "test.outermost_pair"})
    pipe = nlp.get_pipe("relation_voter")
    docs = [clause(nlp.vocab), clause(nlp.vocab)]
    predictions = pipe.predict([Doc.from_docs(docs)])
    assert predictions.candidates.pairs.tolist() == [[0, 3]]
    np.testing.assert_allclose(predictions.probabilities.sum(axis=2), 1, rtol=1e-5)
    with pytest.raises(RelvoteError, match="one Doc"):
        pipe.predict(docs)


def test_threads_agree(trained):
    def run(_):
        return [triples(doc) for doc in trained.pipe(clauses(trained.vocab))]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(8))) == [run(0)] * 8


def test_a_memory_zone_leaves_the_pipe_usable(trained):
    nlp = reloaded(trained)
    for name in ("Zed", "Yan"):
        with nlp.memory_zone():
            assert triples(nlp(clause(nlp.vocab, name))) == [(name, "works_for", "Acme")]


def test_missing_annotation_names_the_component(trained):
    with pytest.raises(RelvoteError, match="'ner'"):
        trained("Ada joined Acme")
    doc = Doc(trained.vocab, words=["Ada", "joined", "Acme"], ents=["B-PERSON", "O", "B-ORG"])
    with pytest.raises(RelvoteError, match="parser"):
        trained(doc)


@pytest.mark.parametrize("other", [blank_with_vectors(seed=1), spacy.blank("en")])
def test_other_vectors_are_an_error(trained, other):
    with pytest.raises(RelvoteError, match="same vectors"):
        trained.get_pipe("relation_voter")(clause(other.vocab))


def test_other_entity_types_are_reported_until_mapped(trained):
    def renamed(nlp):
        doc = clause(nlp.vocab)
        doc.ents = [Span(doc, 0, 1, "Peop"), Span(doc, 3, 4, "Age"), Span(doc, 4, 5, "Org")]
        return nlp(doc)

    with pytest.warns(UserWarning, match=r"Age, Org, Peop.*label_map"):
        assert renamed(reloaded(trained))._.relations == ()
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        doc = renamed(reloaded(trained, label_map={"Peop": "PERSON", "Org": "ORG", "Age": None}))
    assert triples(doc) == [("Ada", "works_for", "Acme")]
    assert doc._.relations[0].head.label_ == "Peop"


@pytest.mark.parametrize(
    ("config", "name"),
    [
        ({"batch_tokens": 0}, "batch_tokens"),
        ({"voters": ["lstm"]}, "voters"),
        ({"features": {"min_count": 0}}, "min_count"),
        ({"features": {"templates": ["HM1+HM3"]}}, "HM3"),
        ({"candidates": {"max_between": -1}}, "max_between"),
        ({"model": committee(a=voter(gru("sideways")))}, "direction"),
        ({"model": committee(a=voter(cnn(window_widths=[])))}, "window_widths"),
        ({"model": committee(a=voter(cnn(max_norm=-1.0)))}, "max_norm"),
        ({"model": committee(a=block("Voter"))}, "networks"),
        ({"model": committee(a={"width": 3})}, "@architectures"),
    ],
)
def test_a_bad_setting_is_named(nlp, config, name):
    with pytest.raises(RelvoteError, match=name):
        nlp.add_pipe("relation_voter", config=config)


def test_initialize_stops_when_there_is_nothing_to_learn(nlp):
    pipe = nlp.add_pipe("relation_voter")
    doc = clause(nlp.vocab)
    bare = examples_of([doc])[0].predicted
    with pytest.raises(RelvoteError, match="store_user_data=True"):
        pipe.initialize(lambda: [Example(bare, bare)])
    with pytest.raises(RelvoteError, match="holds a relation"):
        pipe.initialize(lambda: examples_of([clause(nlp.vocab, verb="visited")]))
    with pytest.raises(RelvoteError, match="'symmetric' lists spouse"):
        pipe.initialize(lambda: examples_of([doc]), symmetric=["spouse"])
    doc._.relations = [Relation(doc[1:2], doc.ents[1], "x")]
    with pytest.raises(RelvoteError, match="1 of the 1 gold relations are not among the 1"):
        pipe.initialize(lambda: examples_of([doc]))


def test_another_packages_attribute_is_left_alone(trained):
    Doc.set_extension("links", default="theirs")
    try:
        with pytest.raises(RelvoteError, match="'attribute'"):
            reloaded(trained, attribute="links")
    finally:
        Doc.remove_extension("links")
    nlp = reloaded(trained, attribute="links")
    assert nlp(clause(nlp.vocab))._.links[0].label == "works_for"
    Doc.remove_extension("links")
