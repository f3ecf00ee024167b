"""What `extract` writes for other tools, and what `convert` makes of it again."""

import json
import re
from xml.etree import ElementTree

import networkx
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_relvote import Relation
from spacy_relvote.annotation.arguments import get_arguments, set_arguments
from spacy_relvote.formats.docs import make_docs
from spacy_relvote.formats.readers.brat_config import to_label, to_name
from spacy_relvote.formats.writers import WRITERS
from spacy_relvote.formats.writers.output import Output
from spacy_relvote.io.provenance import set_stamp

from . import exports
from .commands import run
from .samples import read_records

BLANK = spacy.blank("xx")
SYMMETRIC = ["next to", "邻近"]
LABELS = ["a", "a_b", "a b", "a:b", "é:1", "位于", "地点", "😀", "<a|b>", "Equiv", *SYMMETRIC]


def annotate(doc, spans, links):
    set_arguments(doc, spans)
    doc._.relations = [
        Relation(head, tail, label, score, {"v": label}, label in SYMMETRIC)
        for head, label, tail, score in links
    ]
    set_stamp(doc, base="blank:en", vectors=None, id="d1", meta=None)
    return doc


def example(*links, types=("PERSON", "ORG", "GPE")):
    """Edda Holm, the Bank of Tromsø, and Tromsø within it."""
    doc = BLANK("Edda Holm runs the Bank of Tromsø.")
    extents = (0, 2), (4, 7), (6, 7)
    spans = [Span(doc, *extents[number], kind) for number, kind in enumerate(types)]
    return annotate(doc, spans, [(spans[a], label, spans[b], p) for a, label, b, p in links])


def write(format, docs, path, **labels):
    output, writer = Output(path, **labels), WRITERS[format]
    writer.write([writer.encode([doc], None) for doc in docs], output)
    return output


def annotation(doc):
    def key(span):
        return span.start_char, span.end_char, span.label_

    def ends(relation):
        pair = key(relation.head), key(relation.tail)
        return sorted(pair) if relation.symmetric else pair

    relations = {(*ends(each), each.label, each.symmetric) for each in doc._.relations}
    return {*map(key, get_arguments(doc, None))}, relations


@st.composite
def annotated_docs(draw):
    words = draw(st.lists(st.text("ab😀é京<=\\n", min_size=1, max_size=3), min_size=2, max_size=7))
    words = [
        each for word in words for each in [word, *draw(st.sampled_from([[], ["\n"], ["\t"]]))]
    ]
    doc = Doc(spacy.vocab.Vocab(), words, [draw(st.booleans()) for _ in words])
    solid = st.sampled_from([token.i for token in doc if token.text.strip()])
    labels = st.sampled_from(LABELS)
    extents = st.tuples(solid, solid).map(lambda ends: (min(ends), max(ends)))
    found = draw(st.sets(st.tuples(extents, labels), min_size=2, max_size=4))
    spans = [Span(doc, first, last + 1, label) for (first, last), label in sorted(found)]
    pairs = st.permutations(spans).map(lambda order: tuple(order[:2]))
    links = draw(st.lists(st.tuples(pairs, labels), min_size=1, max_size=8))
    distinct = {
        (frozenset(pair) if label in SYMMETRIC else pair, label): (pair[0], label, pair[1], 0.5)
        for pair, label in links
    }
    return annotate(doc, spans, distinct.values())


@pytest.mark.parametrize("format", ["jsonl", "docbin", "brat", "labelstudio", "prodigy"])
@settings(max_examples=40)
@given(doc=annotated_docs())
def test_convert_reads_back_what_was_written(tmp_path_factory, format, doc):
    path = tmp_path_factory.mktemp(format) / ("out.spacy" if format == "docbin" else "out")
    # The second document has a relation in every format, which `convert` asks for.
    output = write(format, [doc, example((0, "runs", 1, 0.5), types="AB")], path)
    copy = next(each for each in make_docs(read_records(path), BLANK) if "Edda" not in each.text)
    assert (copy.text, copy.user_data["relvote"]["id"]) == (doc.text, "d1")
    (spans, relations), (kept, _) = annotation(doc), annotation(copy)
    if format == "prodigy":
        for span in spans:
            rivals = [each for each in kept - {span} if each[0] < span[1] and span[0] < each[1]]
            assert (span in kept) != bool(rivals)
        left = {each for each in relations if {*each[:2]} <= kept}
        counts = [len(spans) - len(kept), len(relations) - len(left)]
        said = [*map(int, re.findall(r"\d+", "".join(output.messages)))]
        assert said == (counts if any(counts) else [])
        spans, relations = spans & kept, left
    assert annotation(copy) == (spans, relations)


def test_label_studio_gets_one_arrow_for_each_pair_with_scores_and_a_config(tmp_path):
    docs = [
        example(
            (0, "runs", 1, 0.9), (0, "owns", 1, 0.6), (0, "next to", 1, 0.8), (1, "in", 2, 0.7)
        ),
        example((0, "runs", 1, 0.9), (1, "pays", 0, 0.8), (0, "next to", 1, 0.4)),
        example(types=['R&D <"lab">']),
    ]
    output = write("labelstudio", docs, tmp_path / "tasks.json", labels={"missed"}, types={"LAW"})
    tasks = json.loads(output.path.read_text())
    arrows = [
        [
            tuple(each[key] for key in ("from_id", "to_id", "direction", "labels", "score"))
            for each in task["predictions"][0]["result"]
            if each["type"] == "relation"
        ]
        for task in tasks
    ]
    assert sorted(arrows[0]) == [
        ("s0", "s1", "right", ["owns", "runs"], 0.6),
        ("s1", "s0", "bi", ["next to"], 0.8),
        ("s1", "s2", "right", ["in"], 0.7),
    ]
    assert len(arrows[1]) == 2 and tasks[1]["meta"] == {"symmetric": ["next to"]}
    assert [task["predictions"][0]["score"] for task in tasks] == [0.6, 0.4, 1]
    copies = make_docs(read_records(output.path), BLANK)
    assert [*map(annotation, copies)] == [*map(annotation, docs)]

    view = ElementTree.parse(tmp_path / "tasks.config.xml").getroot()
    labels, types = ([each.get("value") for each in view.iter(t)] for t in ("Relation", "Label"))
    assert labels == ["in", "missed", "next to", "owns", "pays", "runs"]
    assert types == ["GPE", "LAW", "ORG", "PERSON", 'R&D <"lab">']
    region = tasks[0]["predictions"][0]["result"][0]
    assert view.find("Labels").attrib == {"name": region["from_name"], "toName": region["to_name"]}
    assert view.find("Text").attrib == {"name": region["to_name"], "value": "$text"}


def test_the_tools_offer_labels_of_the_pipeline_that_it_did_not_find(raw_text_model, tmp_path):
    source = exports.write(tmp_path, {"in.txt": "Nobody is here."})
    command = "relvote", "extract", raw_text_model, source
    assert "a.config.xml" in run(*command, tmp_path / "a.json", "--format", "labelstudio")
    run(*command, tmp_path / "b", "--format", "brat")
    for config in ("a.config.xml", "b/annotation.conf"):
        words = set(re.findall(r"\w+", (tmp_path / config).read_text()))
        assert {"PERSON", "ORG", "works_for", "founded_by"} <= words


def test_brat_gets_names_that_it_can_store_and_shows_the_labels(tmp_path):
    doc = example((0, "管理", 1, 0.9), (1, "邻近", 2, 0.9), types=("Osoba żywa", "机构", "地点"))
    folder = write("brat", [doc], tmp_path / "out").path
    ann = folder / "d1.ann"
    lines = [line for line in ann.read_text().splitlines() if line[0] != "#"]
    names = [line.split()[1] for line in lines]
    assert len(set(names)) == 5 and all(re.fullmatch("[A-Za-z0-9_-]+", name) for name in names)
    visual = (folder / "visual.conf").read_text().splitlines()
    shown = dict(line.split(" | ") for line in visual if " | " in line)
    assert [shown[name] for name in names] == ["Osoba żywa", "机构", "地点", "管理", "邻近"]
    config = (folder / "annotation.conf").read_text()
    assert set(names) <= set(config.split())
    assert re.findall(r"(\S+)\t.*<REL-TYPE>:symmetric", config) == names[-1:]
    # An annotator's own relation has no note.
    ann.write_text("\n".join([*lines, f"R3\t{names[3]} Arg1:T1 Arg2:T3"]))
    (record,) = read_records(folder)
    assert [each.label for each in record.relations] == ["管理", "邻近", "管理"]


@given(st.lists(st.sampled_from(["_", "x", "_x0041", "-", "\n", "é", "😀", "Equiv"]), min_size=1))
def test_any_label_has_a_name_in_brat(pieces):
    name = to_name(label := "".join(pieces))
    assert re.fullmatch("[A-Za-z0-9_-]+", name) and name.strip("-") and name != "Equiv"
    assert to_label(name) == label


def test_prodigy_gets_no_spans_that_overlap_and_the_loss_is_counted(tmp_path):
    doc = example((0, "runs", 1, 0.9), (1, "in", 2, 0.9))
    output = write("prodigy", [doc], tmp_path / "out.jsonl")
    task = json.loads(output.path.read_text())
    assert [(span["start"], span["end"]) for span in task["spans"]] == [(0, 9), (19, 33)]
    assert [(r["head"], r["label"], r["child"]) for r in task["relations"]] == [(1, "runs", 6)]
    assert "1 span and 1 relation:" in output.messages[0]


def test_the_graph_has_the_attributes_that_neo4j_reads(tmp_path):
    links = (1, "in <&>", 2, 0.9), (0, "runs", 1, 0.8), (1, "pays", 0, 0.7), (0, "owns", 1, 0.6)
    path = write("graphml", [example(*links, types=("PERSON", "a:b", "地点"))], tmp_path / "g").path
    root, graph = ElementTree.parse(path).getroot(), networkx.read_graphml(path)
    nodes = {each.get("id"): each.get("labels") for each in root.iterfind(".//{*}node")}
    assert {
        (nodes[each.get("source")], each.get("label"), nodes[each.get("target")])
        for each in root.iterfind(".//{*}edge")
    } == {
        *((":a_b", "in <&>", ":地点"), (":a_b", "pays", ":PERSON")),
        *((":PERSON", "runs", ":a_b"), (":PERSON", "owns", ":a_b")),
    }
    assert {kind for _, kind in graph.nodes(data="type")} == {"PERSON", "a:b", "地点"}
