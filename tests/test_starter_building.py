"""The code that builds and scores the starter."""

import lzma
from dataclasses import replace
from random import Random

import pytest
import srsly

from spacy_relvote import Relation, get_unjudged, merge_facts
from spacy_relvote.annotation.facts import set_facts
from starter import corpus, labelled, score, texts, variants, written
from starter.facts import LABELS, Fact, Passage

from .samples import clause, triples


def test_the_stored_labels_fit_their_types_and_hold_no_text():
    labels = set()
    for source in texts.SOURCES:
        for row in srsly.read_jsonl(labelled.FOLDER / f"{source}.jsonl"):
            assert [*row] == ["hash", "extent", "mentions", "facts"]
            for head, label, tail in row["facts"]:
                heads, tails = LABELS[label]
                assert row["mentions"][head][2] in heads and row["mentions"][tail][2] in tails
                labels.add(label)
    assert labels == set(LABELS)


def test_labels_find_their_sentence_by_its_hash(tmp_path, monkeypatch):
    line = "It rained. Ada said her firm is Acme."
    (tmp_path / "text-wikinews").mkdir()
    (tmp_path / "text-wikinews/alt.dev.en.xz").write_bytes(lzma.compress(f"No.\n{line}".encode()))
    row = {"hash": texts.fingerprint(line), "extent": [11, 37], "facts": [[0, "works_for", 1]]}
    row["mentions"] = [[0, 3, "PERSON"], [21, 25, "ORG"]]
    for source in texts.SOURCES:
        rows = [row, {**row, "hash": "0"}] if source == "alt" else []
        srsly.write_jsonl(tmp_path / f"{source}.jsonl", rows)
    monkeypatch.setattr(labelled, "FOLDER", tmp_path)
    with pytest.warns(UserWarning, match="lacks 1 sentences of 'alt'"):
        (passage,) = labelled.read_sentences(tmp_path)
    assert sorted(passage.text[start:end] for start, end in passage.mentions) == [
        "Acme",
        "Ada",
        "her",
    ]
    longer = passage.substitute((0, 3), "Ada Lovelace")
    ((head, _, tail),) = longer.facts
    assert (longer.text[slice(*head)], longer.text[slice(*tail)]) == ("Ada Lovelace", "Acme")


def test_facts_land_on_the_hosts_entities_and_are_scored_by_overlap(nlp):
    doc = clause(nlp.vocab, verb="visited")
    facts = [Fact((0, 3), "works_for", (12, 24)), Fact((0, 3), "born_on", (20, 24))]
    passage = Passage(doc.text, "", facts, {"works_for", "born_on", "educated_at"})
    assert not triples(corpus.annotate(doc, replace(passage, facts=facts[1:]), LABELS))
    assert len(get_unjudged(doc).pairs) == 1 and "born_in" in get_unjudged(doc).labels
    assert triples(corpus.annotate(doc, passage, LABELS)) == [("Ada", "works_for", "Acme")]
    wrong = [Relation(*doc.ents[:2], label) for label in ("born_in", "educated_at")]
    doc._.relations = [*doc._.relations, *wrong]
    counts = score.count_relations([passage], [doc])
    assert {label: (s.tp, s.fp, s.fn) for label, s in counts.items()} == {
        "born_on": (0, 0, 1),
        "educated_at": (0, 1, 0),
        "works_for": (1, 0, 0),
    }


def test_a_fact_is_right_under_any_of_its_names_and_in_one_direction(nlp):
    doc = clause(nlp.vocab)
    person, firm = doc.ents[:2]
    doc._.relations = [Relation(person, firm, "works_for"), Relation(firm, person, "sued")]
    set_facts(doc, merge_facts(doc))
    gold = [(["Ada Byron", "Ada"], label, ["the ACME"]) for label in ("works_for", "sued")]
    counts = score.count_facts([labelled.Article(doc.text, gold)], [doc])
    assert {label: (s.tp, s.fp, s.fn) for label, s in counts.items()} == {
        "sued": (0, 1, 1),
        "works_for": (1, 0, 0),
    }


def test_a_denied_copy_loses_that_fact_alone():
    text = "In May, Acme has bought Bolt of Oslo."
    mentions = {(3, 6): "DATE", (8, 12): "ORG", (24, 28): "ORG", (32, 36): "GPE"}
    facts = [Fact((8, 12), "acquired", (24, 28)), Fact((24, 28), "headquartered_in", (32, 36))]
    passage = Passage(text, "", facts, mentions=mentions)
    for seed in range(30):
        denied = variants.deny(passage, facts[0], Random(seed))
        ((head, label, tail),) = denied.facts
        assert "has bought" not in denied.text and label == "headquartered_in"
        assert (denied.text[slice(*head)], denied.text[slice(*tail)]) == ("Bolt", "Oslo")
    assert variants.deny(passage, facts[1], Random(0)) is None
    short = [each for each in variants.make_variants([passage]) if "has bought" in each.text]
    assert {(len(each.text), *each.facts) for each in short} == {
        (len("Acme has bought Bolt."), Fact((0, 4), "acquired", (16, 20)))
    }


def test_a_written_sentence_is_filled_with_names():
    line = "[O1] and [O2 its] rival [O3] make [R1]. || O1 competes_with O3, O3 makes R1"
    passage = written.fill(line, {"ORG": ["Acme Inc."], "PRODUCT": ["Zip"]}, Random(0))
    assert passage.text == "Acme Inc. and its rival Acme Inc. make Zip."
    assert passage.facts == [
        Fact((0, 9), "competes_with", (24, 33)),
        Fact((24, 33), "makes", (39, 42)),
    ]
    assert passage.mentions == {
        (0, 9): "ORG",
        (14, 17): "ORG",
        (24, 33): "ORG",
        (39, 42): "PRODUCT",
    }


def test_the_written_sentences_fit_their_labels_types():
    names = {kind: ["Name"] for kind in ("PERSON", "ORG", "PRODUCT")}
    passages = [written.fill(line, names, Random(0)) for line in written.read_lines()]
    assert len(passages) > 5000
    for passage in passages:
        assert not {*"[]|"} & {*passage.text}
        for head, label, tail in passage.facts:
            heads, tails = LABELS[label]
            assert passage.mentions[head] in heads and passage.mentions[tail] in tails
