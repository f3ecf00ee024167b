"""Facts in the outputs of `extract`, in graphs and in drawings."""

import csv
import json
from xml.etree import ElementTree

import networkx
import pytest
import srsly
from pyarrow import parquet

from spacy_relvote import render

from .commands import fail, run
from .test_ruler import with_rules

STORY = "Laura Chen joined Acme Corp. Later, Ms Chen joined ACME. Acme bought Bo<b>."
NAMES = {"PERSON": ["Laura Chen", "Chen"], "ORG": ["Acme Corp.", "ACME", "Bo<b>"]}


@pytest.fixture(scope="module")
def by_rules():
    nlp = with_rules(
        {"label": "works_for", "pattern": "{head} joined {tail}"},
        {"label": "acquired", "pattern": "{head} bought {tail}"},
    )
    names = [{"label": label, "pattern": name} for label, each in NAMES.items() for name in each]
    nlp.get_pipe("entity_ruler").add_patterns(names)
    return nlp


@pytest.fixture
def extract(by_rules, tmp_path):
    by_rules.to_disk(tmp_path / "model")

    def command(records, name, *options, run=run):
        srsly.write_jsonl(tmp_path / "in.jsonl", records)
        run(
            "relvote",
            "extract",
            tmp_path / "model",
            tmp_path / "in.jsonl",
            tmp_path / name,
            *options,
        )
        return tmp_path / name

    return command


def joined(person, firm, kb_id=None):
    text = f"{person} joined {firm}"
    spans = [
        {"start": 0, "end": len(person), "label": "PERSON"},
        {"start": len(text) - len(firm), "end": len(text), "label": "ORG", "kb_id": kb_id},
    ]
    return {"text": text, "spans": spans}


def test_each_table_has_a_row_for_each_fact(extract):
    records = [{"id": "a", "text": STORY}, {"id": "b", **joined("=Ada", "Cobalt", "Q7")}]
    rows = [*srsly.read_jsonl(extract(records, "facts.jsonl", "--facts"))]
    assert [[*row.values()][:-1] for row in rows] == [
        ["a", "Laura Chen", "PERSON", None, "Acme Corp.", "ORG", None, "works_for", 1, 2],
        ["a", "Acme Corp.", "ORG", None, "Bo<b>", "ORG", None, "acquired", 1, 1],
        ["b", "=Ada", "PERSON", None, "Cobalt", "ORG", "Q7", "works_for", 1, 1],
    ]
    assert rows[1]["sentence"] == "Acme bought Bo<b>."
    assert parquet.read_table(extract(records, "facts.parquet", "--facts")).to_pylist() == rows
    with extract(records, "facts.csv", "--facts").open(newline="") as file:
        *_, last = csv.DictReader(file)
    assert [*last] == [*rows[0]] and (last["head_name"], last["head_kb_id"]) == ("'=Ada", "")


def test_the_entities_of_a_record_are_kept(extract):
    text = "Ada joined Acme. Ada joined Big Blue."
    spans = [(0, 3, "PERSON"), (11, 15, "ORG"), (17, 20, "PERSON"), (28, 36, "ORG")]
    record = {
        "text": text,
        "spans": [{"start": start, "end": end, "label": label} for start, end, label in spans],
        "entities": [{"mentions": [1, 3], "kb_id": "Q1"}],
    }
    row = json.loads(extract([record], "facts.jsonl", "--facts").read_text())
    assert (row["tail_kb_id"], row["n_mentions"]) == ("Q1", 2)


def test_a_format_without_facts_refuses_the_flag(extract):
    assert not extract([{"text": STORY}], "out", "--facts", "--format", "brat", run=fail).exists()


@pytest.mark.parametrize("options", [[], ["--facts"]])
def test_the_graph_merges_entities_by_id_or_else_by_name(extract, options):
    records = [
        joined("Laura Chen", "Acme", "Q1"),
        joined("Laura\nChen", "Acme Widgets", "Q1"),
        joined("Ada", "Acme"),
        *(joined("Ada", "Cobalt", kb_id) for kb_id in ("Q2", "Q3", None)),
    ]
    graph = networkx.read_graphml(extract(records, "g.graphml", *options))
    nodes = [(d["label"], d.get("kb_id"), graph.degree[n]) for n, d in graph.nodes(data=True)]
    assert nodes == [
        ("Laura Chen", None, 2),
        ("Acme Widgets", "Q1", 3),
        ("Ada", None, 4),
        *(("Cobalt", kb_id, 1) for kb_id in ("Q2", "Q3", None)),
    ]


def test_a_graph_of_relations_keeps_unresolved_pronouns_apart(extract):
    graph = networkx.read_graphml(extract([joined("She", "Acme")] * 2, "g.graphml"))
    assert sorted(name for _, name in graph.nodes(data="label")) == ["Acme", "She", "She"]


def test_facts_are_drawn_with_their_evidence_and_text_stays_text(by_rules):
    page = ElementTree.fromstring(render(by_rules(STORY), facts=True))
    names = [each.find("text").text for each in page.iterfind(".//g[@class='entity']")]
    assert sorted(names) == ["Acme Corp.", "Bo<b>", "Laura Chen"]
    first, second = (each.text for each in page.iterfind(".//g[@class='fact']/title"))
    assert "Ms Chen joined ACME" in first and second.endswith("Acme bought Bo<b>.")
    assert [mark.text for mark in page.iterfind(".//li[2]//mark")] == ["Acme", "Bo<b>"]
