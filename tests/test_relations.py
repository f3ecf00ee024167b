import json

import pytest
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, Span

from spacy_relvote import Relation, RelvoteError, get_head, get_unjudged, set_head, set_unjudged
from spacy_relvote.annotation.relations import is_annotated

from .copies import operations, through_doc_bin, through_json
from .samples import clause, triples

EXPECTED = [("Mara Ionescu", "works_for", "Bank of Oslo")]
EXTENSIONS = ["relation_records", "relation_unjudged", "relation_head"]


@pytest.fixture
def doc(nlp):
    doc = nlp("Today Mara Ionescu joined Bank of Oslo staff. Ada left.")
    doc.ents = [
        Span(doc, 1, 3, "PERSON", kb_id="Q1", span_id="T1"),
        Span(doc, 4, 7, "ORG"),
        Span(doc, 9, 10, "PERSON"),
    ]
    person, bank, other = doc.ents
    doc._.relations = [Relation(person, bank, "works_for", 0.75, {"cnn": "works_for"}, id="R1")]
    set_head(bank, doc[4])
    set_unjudged(doc, pairs=[(person, other)], labels=["born_in"])
    return doc


@pytest.mark.parametrize("operation", operations(EXTENSIONS))
def test_annotation_survives(doc, operation):
    result = operation(doc)
    assert triples(result) == EXPECTED
    (relation,) = result._.relations
    assert (relation.score, relation.votes, relation.id) == (0.75, {"cnn": "works_for"}, "R1")
    assert (relation.head.label_, relation.head.kb_id_, relation.head.id_) == ("PERSON", "Q1", "T1")
    assert relation.head.doc is result
    assert get_head(relation.tail).text.startswith("Bank")
    pairs, labels = get_unjudged(result)
    assert [(a.text, b.text) for a, b in pairs] == [("Mara Ionescu", "Ada")]
    assert labels == {"born_in"}


def test_arguments_equal_the_entities(doc):
    (relation,) = doc._.relations
    assert (relation.head, relation.tail) == doc.ents[:2]
    assert relation in set(doc._.relations)


def test_joined_docs_keep_all_relations_in_order_and_can_be_reset(nlp):
    docs = [clause(nlp.vocab, "Boris", "founded"), clause(nlp.vocab)]
    joined = Doc.from_docs(docs)
    assert triples(joined) == [("Acme", "founded_by", "Boris"), ("Ada", "works_for", "Acme")]
    joined._.relations = joined._.relations[::-1]
    assert [each.tail.start for each in joined._.relations] == [0, 10]
    joined._.relations = []
    assert joined._.relations == ()


def test_a_merge_across_an_edge_widens_the_argument(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[6:8])
    assert triples(doc) == [("Mara Ionescu", "works_for", "Bank of Oslo staff")]


def test_a_relation_cut_in_two_does_not_land_on_other_words(doc, nlp):
    piece = doc[:4].as_doc(copy_user_data=True)
    assert piece._.relations == ()
    assert Doc.from_docs([piece, nlp("some quite other words follow")])._.relations == ()
    assert doc[3:].as_doc(copy_user_data=True)._.relations == ()


def test_never_annotated_differs_from_no_relations(nlp):
    doc = nlp("Nothing here")
    assert doc._.relations == () and not is_annotated(doc)
    doc._.relations = []
    assert is_annotated(through_doc_bin(doc))


def test_dependency_matcher_still_works(nlp):
    matcher = DependencyMatcher(nlp.vocab)
    matcher.add("verb", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"ORTH": "joined"}}]])
    assert [tokens for _, tokens in matcher(clause(nlp.vocab)[:])] == [[1]]


def test_a_bad_relation_is_refused_and_the_old_ones_stay(doc, nlp):
    person, bank, _ = doc.ents
    for bad in (
        (person, bank, "works_for"),
        Relation(person, nlp("Oslo")[:], "works_for"),
        Relation(person, doc[0], "works_for"),
        Relation(person, bank, "no_relation"),
    ):
        with pytest.raises(RelvoteError):
            doc._.relations = [bad]
    with pytest.raises(RelvoteError, match="not a token of"):
        set_head(person, doc[0])
    assert triples(doc) == EXPECTED


def test_a_later_format_is_refused(doc):
    doc.user_data["._.", "relation_records", 0, len(doc.text)]["version"] = 99
    with pytest.raises(RelvoteError, match="Upgrade"):
        triples(doc)


def test_a_predicted_doc_and_its_relations_are_plain_json(trained):
    doc = trained(clause(trained.vocab))
    assert triples(through_json(doc, EXTENSIONS)) == [("Ada", "works_for", "Acme")]
    data = json.loads(json.dumps(doc._.relations[0].to_dict()))
    assert (data["label"], data["source"]) == ("works_for", "relation_voter")
    assert [data["tail"][key] for key in ("start", "end", "text", "label")] == [
        19,
        23,
        "Acme",
        "ORG",
    ]
