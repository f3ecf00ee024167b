"""The component, and the facts that it stores."""

import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc, Span

from benchmarks.facts import SHAPES, build_doc
from spacy_relvote import Entity, Fact, Relation, RelvoteError, merge_facts
from spacy_relvote.annotation.facts import count_facts, has_facts
from spacy_relvote.annotation.relations import copy_without_relations

from .copies import operations, through_doc_bin
from .marked import blank, marked

EXPECTED = [("Laura Chen", "works_for", "World Health Organization")]


def rows(doc):
    return [(fact.head.name, fact.label, fact.tail.name) for fact in doc._.facts]


def merge(doc, **config):
    return blank("en").create_pipe("fact_merger", config=config)(doc)


def relate(markup, *relations, **fields):
    doc = marked(markup)
    doc._.relations = [
        Relation(doc.ents[head], doc.ents[tail], *rest, **fields) for head, tail, *rest in relations
    ]
    return doc


@pytest.fixture
def doc():
    markup = (
        "Today {Laura Chen|P|Q1} joined the {World Health Organization|O} ({WHO|O}). "
        "{Chen|P} likes the {WHO|O}. {She|P} runs {the agency|O}. {We|O} admire {Chen|P}."
    )
    jobs = [(0, 1, "works_for", 0.6), (3, 4, "works_for", 0.9), (5, 6, "works_for", 0.7)]
    return merge(relate(markup, *jobs, (1, 2, "part_of"), (8, 7, "works_for")))


def test_one_fact_has_all_its_evidence(doc):
    (fact,) = doc._.facts
    assert rows(doc) == EXPECTED and [fact] == merge_facts(doc) and count_facts(doc) == 1
    assert (fact.head.label, fact.head.kb_id, fact.tail.kb_id) == ("PERSON", "Q1", None)
    assert [span.text for span in fact.head.mentions] == ["Laura Chen", "Chen", "She", "Chen"]
    assert [fact.score, *(each.score for each in fact.evidence)] == [0.9, 0.9, 0.7, 0.6]
    assert {*fact.evidence} < {*doc._.relations} and fact in {*doc._.facts}
    assert json.loads(json.dumps(fact.to_dict()))["tail"]["mentions"][1]["text"] == "WHO"


def test_only_a_symmetric_relation_is_the_same_both_ways():
    text = "{Anna|P} and {Boris|P}. {Boris|P} and {Anna|P}."
    both = (0, 1, "knows"), (2, 3, "knows")
    assert len(merge(relate(text, *both))._.facts) == 2
    (fact,) = merge(relate(text, *both, symmetric=True))._.facts
    assert (fact.head.name, fact.symmetric, len(fact.evidence)) == ("Anna", True, 2)


@pytest.mark.parametrize("operation", [*operations(["relation_facts"]), merge])
def test_facts_survive(doc, operation):
    result = operation(doc)
    (fact,) = result._.facts
    assert rows(result) == EXPECTED and fact.head.kb_id == "Q1"
    assert [each.head.text for each in fact.evidence] == ["Chen", "She", "Laura Chen"]
    assert [span.doc for span in fact.tail.mentions] == [result] * 4


def test_a_second_run_changes_nothing(doc):
    assert doc.to_bytes() == merge(doc).to_bytes()


def test_a_piece_keeps_only_the_facts_that_it_states(doc):
    piece = doc[:9].as_doc(copy_user_data=True)
    assert [(fact.score, len(fact.evidence)) for fact in piece._.facts] == [(0.6, 1)]
    assert doc[:4].as_doc(copy_user_data=True)._.facts == ()


def test_joined_docs_are_merged_anew(doc):
    joined = Doc.from_docs([doc, doc.copy()])
    assert rows(joined) == EXPECTED * 2
    assert rows(merge(joined)) == EXPECTED


def test_gold_facts_need_no_evidence_and_are_no_input(doc):
    person, body = (Entity(span.text, span.label_, None, (span,)) for span in doc.ents[:2])
    doc._.facts = [Fact(person, body, "works_for")]
    assert through_doc_bin(doc)._.facts[0].evidence == ()
    assert not has_facts(copy_without_relations(doc))
    foreign = Entity("Oslo", "GPE", None, (marked("Oslo")[:],))
    for bad in (
        "text",
        Fact(person, "WHO", "x"),
        Fact(person, body, ""),
        Fact(person, foreign, "x"),
    ):
        with pytest.raises(RelvoteError):
            doc._.facts = [bad]
    assert rows(doc) == EXPECTED


def test_the_span_group_of_the_arguments_is_found():
    doc = marked("Laura Chen paints. Chen joined Acme.")
    extents = (0, 2, "PERSON"), (4, 5, "PERSON"), (6, 7, "ORG")
    doc.spans["sc"] = spans = [Span(doc, *each) for each in extents]
    doc._.relations = [Relation(*spans[1:], "works_for")]
    assert (
        rows(merge(doc))
        == rows(merge(doc, spans_key="sc"))
        == [("Laura Chen", "works_for", "Acme")]
    )
    with pytest.raises(RelvoteError, match="spans_key"):
        merge(doc, spans_key="other")


def test_an_argument_without_a_type_is_the_entity_at_its_place():
    doc = marked("{Laura Chen|P} paints. {Chen|P} joined {Acme|O}.")
    doc._.relations = [Relation(doc[4:5], doc[6:7], "works_for")]
    assert rows(merge(doc)) == [("Laura Chen", "works_for", "Acme")]
    assert doc._.facts[0].tail.label == "ORG"


def test_a_merger_with_no_relations_before_it_warns():
    with pytest.warns(UserWarning, match="after a 'relation_voter'"):
        assert merge(marked(""))._.facts == ()


def test_another_package_may_hold_the_name(doc):
    Doc.set_extension("claims", default="theirs")
    try:
        with pytest.raises(RelvoteError, match="'attribute'"):
            merge(doc, attribute="claims")
        assert merge(doc, attribute="our_facts")._.our_facts == doc._.facts
    finally:
        Doc.remove_extension("claims")
        Doc.remove_extension("our_facts")


def test_a_pipeline_is_saved_pickled_and_run_in_processes(raw_text_model, tmp_path):
    nlp = spacy.load(raw_text_model)
    nlp.add_pipe("fact_merger", config={"pronouns": False})
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded.get_pipe("fact_merger").pronouns is False
    text = "Ada joined Acme. Ada joined Acme."
    docs = [loaded(text), pickle.loads(pickle.dumps(nlp))(text), *nlp.pipe([text], n_process=2)]
    assert [*map(rows, docs)] == [[("Ada", "works_for", "Acme")]] * 3


def test_people_with_one_surname_stay_apart_in_a_crowd():
    doc = merge(build_doc(blank("en").vocab, SHAPES["One surname"], 400))
    assert len({end for fact in doc._.facts for end in (fact.head, fact.tail)}) == 300 + 1
