"""Corpora of facts, and what each format says about which mentions are one entity."""

import json
from itertools import product

import pyarrow
import pyarrow.parquet
import pytest
import spacy

from spacy_relvote import RelvoteError
from spacy_relvote.formats.docs import make_docs, make_record

from . import exports
from .commands import run
from .conversions import read, read_path
from .test_inception import tsv, xmi

TITLE, ABSTRACT = "Zolpex and liver or kidney damage.", "ZPX (5 µg) harmed the liver, as did tea."
TEXT = f"{TITLE} {ABSTRACT}"
MENTIONS = [
    (0, 6, "Drug", ["C1"]),
    (11, 33, "Harm", ["D1", "D2"]),
    (35, 38, "Drug", ["C1"]),
    (46, 62, "Harm", ["D1"]),
    (71, 74, "Drug", []),
]


def pubtator(*facts, id="7", separator="|"):
    rows = [(a, b, TEXT[a:b], type, separator.join(ids) or -1) for a, b, type, ids in MENTIONS]
    lines = ("\t".join(map(str, (id, *row))) for row in (*rows, *facts))
    return "\n".join([f"{id}|t|{TITLE}", f"{id}|a|{ABSTRACT}", *lines, "", ""])


def bioc(*facts, measure=len):
    passages = [
        {"offset": offset, "text": text, "infons": {}, "annotations": []}
        for offset, text in ((0, TITLE), (35, ABSTRACT))
    ]
    for number, (a, b, type, ids) in enumerate(MENTIONS):
        infons = {"type": type, "identifier": ",".join(ids) or "-"}
        place = {"offset": measure(TEXT[:a]), "length": measure(TEXT[a:b])}
        annotation = {"id": str(number), "infons": infons, "text": TEXT[a:b], "locations": [place]}
        passages[a >= 35]["annotations"].append(annotation)
    relations = [{"infons": {"entity2": b, "entity1": a, "type": label}} for label, a, b in facts]
    return {"documents": [{"id": "7", "passages": passages, "relations": relations}]}


def to_xml(tag, item):
    attributes = {"annotation": ["id"], "location": ["offset", "length"], "node": ["refid", "role"]}
    own, children = attributes.get(tag, []), []
    for name, value in item.items():
        if name == "infons":
            children += [f'<infon key="{key}">{text}</infon>' for key, text in value.items()]
        elif isinstance(value, list):
            children += [to_xml(name[:-1], each) for each in value]
        elif name not in own:
            children.append(f"<{name}>{value}</{name}>")
    opening = " ".join([tag, *(f'{name}="{item[name]}"' for name in own)])
    return f"<{opening}>{''.join(children)}</{tag}>"


def bigbio(*relations, **others):
    entities = [
        {"id": str(n), "type": type, "text": [TEXT[a:b]], "offsets": [[a, b]]}
        | {"normalized": [{"db_name": "", "db_id": id} for id in ids]}
        for n, (a, b, type, ids) in enumerate(MENTIONS)
    ]
    passages = [
        {"text": [TITLE], "offsets": [[0, 34]]},
        {"text": [ABSTRACT], "offsets": [[35, 75]]},
    ]
    links = [{"type": "harms", "arg1_id": str(a), "arg2_id": str(b)} for a, b in relations]
    return {
        "document_id": "7",
        "passages": passages,
        "entities": entities,
        "relations": links,
    } | others


def facts_of(record):
    ids = [each.kb_id for each in record.entities]
    return [(each.label, ids[each.head], ids[each.tail]) for each in record.facts]


def clusters_of(record):
    texts = [record.text[span.start : span.end] for span in record.spans]
    return [(each.kb_id, [texts[n] for n in each.mentions]) for each in record.entities]


FACTS = [("harms", "C1", "D1"), ("harms", "C1", "D2")]
DOCTYPE = '<?xml version="1.0"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'


def test_pubtator_has_facts_between_ids_and_enters_odd_ids_in_the_ledger(tmp_path):
    result = read(
        tmp_path, pubtator(*FACTS, ("harms", "C1", "D9")) + pubtator(id="8"), name="a.txt"
    )
    first, second = result.records
    assert (first.text, first.id, first.relations, second.facts) == (TEXT, "7", [], [])
    assert facts_of(first) == FACTS
    assert clusters_of(first) == [
        ("C1", ["Zolpex", "ZPX"]),
        ("D1", ["liver or kidney damage", "harmed the liver"]),
        ("D2", ["liver or kidney damage"]),
    ]
    assert [span.kb_id for span in first.spans] == ["C1", None, "C1", "D1", None]
    assert first.unjudged.pairs == [(4, 4)]
    assert result.ledger.totals()["facts"] == {"read": 3, "kept": 2, "repaired": 0, "dropped": 1}
    for reason in ("several ids", "has no id", "entity that has no mention"):
        assert reason in result.reasons


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pubtator", pubtator(("harms", "C1", "D1,D2", "Novel"), separator=",")),
        ("a.txt", pubtator(("harms", "MESH:C1", "D1"), FACTS[1], FACTS[1]).replace("\n", "\r\n")),
        ("a.json", json.dumps(bioc(*FACTS), indent=2)),
        ("a.json", json.dumps(bioc(*FACTS, measure=lambda text: len(text.encode())))),
        ("a.xml", DOCTYPE + to_xml("collection", bioc(*FACTS))),
        ("a.jsonl", json.dumps(bigbio(*product((0, 2), (1, 3))))),
    ],
)
def test_every_layout_of_one_corpus_gives_the_same_record(tmp_path, name, content):
    expected = read(tmp_path / "clean", pubtator(*FACTS), name="a.txt").records
    assert read(tmp_path / "other", content, name=name).records == expected


def test_bigbio_in_parquet_keeps_relations_that_are_no_whole_facts(tmp_path):
    item = bigbio((0, 1), (2, 3), coreferences=[{"entity_ids": ["4", "2"]}], events=[{"id": "e"}])
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([item]), tmp_path / "a.parquet")
    result = read_path(tmp_path / "a.parquet")
    (record,) = result.records
    assert record.facts is None and "events are not read" in result.reasons
    assert [(each.head, each.tail) for each in record.relations] == [(0, 1), (2, 3)]
    assert clusters_of(record)[0] == ("C1", ["Zolpex", "ZPX", "tea"])


def test_bioc_nodes_relate_mentions_by_their_roles(tmp_path):
    item, nodes = bioc(), [{"refid": "1", "role": "obj"}, {"refid": "0", "role": "subj"}]
    item["documents"][0]["passages"][0]["relations"] = [
        {"infons": {"type": "harms"}, "nodes": own} for own in (nodes, nodes[:1])
    ]
    result = read(tmp_path, to_xml("collection", item), name="a.xml")
    assert result.relations == [("Zolpex", "harms", "liver or kidney damage")]
    assert result.records[0].facts is None and "two arguments" in result.reasons


def test_labels_are_symmetric_where_the_file_does_not_order_its_facts(tmp_path):
    ordered = pubtator(*FACTS, ("with", "D1", "D2")) * 5
    assert not any(f.symmetric for f in read(tmp_path, ordered, name="a.txt").records[0].facts)
    result = read(tmp_path, ordered + pubtator(("harms", "D1", "C1")) * 5, name="a.txt")
    assert all(each.symmetric for each in result.records[0].facts)
    assert "every label is symmetric" in result.warnings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pubtator(*FACTS).replace("\t", " "), "line 3 is not a passage.*tabs"),
        (pubtator(*FACTS).replace("7\tharms", "8\tharms"), "line 8 belongs to '8'"),
        (pubtator(*FACTS).replace("\t6\t", "\tsix\t"), "offsets on line 3"),
        (pubtator(), "no relations.*PubTator"),
        ('<!DOCTYPE c [<!ENTITY a "b">]>' + to_xml("collection", bioc(*FACTS)), "XML entity"),
        (to_xml("collection", bioc(*FACTS))[:-5], "not well-formed"),
    ],
)
def test_a_fault_is_reported_with_its_place(tmp_path, content, message):
    with pytest.raises(RelvoteError, match=message):
        read(tmp_path, content, name="a.txt")


def test_entities_and_facts_survive_spacy_and_jsonl(tmp_path):
    source = exports.write(tmp_path, {"a.txt": pubtator(*FACTS) + pubtator(id="8")})
    run("relvote", "convert", source, tmp_path / "b.spacy", "--base", "blank:en")
    run("relvote", "convert", tmp_path / "b.spacy", tmp_path / "c.jsonl")
    for before, after in zip(
        *(read_path(p).records for p in (source, tmp_path / "c.jsonl")), strict=True
    ):
        assert (after.facts, after.unjudged, after.version) == (before.facts, before.unjudged, 2)
        assert clusters_of(after) == clusters_of(before)
    assert [each.name for each in after.entities] == ["Zolpex", "harmed the liver", TEXT[11:33]]
    with pytest.raises(RelvoteError, match="leave out --lines"):
        read_path(source, lines=True)


def test_evidence_follows_its_relation_when_another_is_dropped(tmp_path):
    spans = [{"start": a, "end": b} for a, b, *_ in MENTIONS]
    item = {"text": TEXT, "spans": spans, "entities": [{"mentions": [0, 2]}, {"mentions": [3]}]}
    item["relations"] = [{"head": 2, "tail": tail, "label": "harms"} for tail in (9, 3)]
    item["facts"] = [{"head": 0, "tail": 1, "label": "harms", "evidence": [1], "score": 0.5}]
    (record,) = read(tmp_path, item).records
    (doc,) = make_docs([record], spacy.blank("en"))
    assert [each.head.text for each in doc._.facts[0].evidence] == ["ZPX"]
    assert make_record(doc, None, facts=True).facts[0].evidence == record.facts[0].evidence == [0]


@pytest.mark.parametrize(
    "others",
    [
        {"entities": [{"text": "Acme"}]},
        {"facts": ["Ada works"]},
        {"facts": [{"head": 0, "tail": 1, "label": "x"}]},
    ],
)
def test_a_record_of_version_1_may_use_those_names_for_something_else(tmp_path, others):
    result = read(tmp_path, exports.NATIVE | others)
    assert result.relations == exports.EXPECTED and "not in the native layout" in result.warnings
    assert (result.records[0].version, result.records[0].facts) == (1, None)


def test_the_indices_of_facts_may_be_written_with_a_point(tmp_path):
    entities = [{"mentions": [0.0]}, {"mentions": [1.0]}]
    facts = [{"head": 0.0, "tail": 1.0, "label": "x"}]
    (record,) = read(tmp_path, exports.NATIVE | {"entities": entities, "facts": facts}).records
    assert [(each.head, each.tail, each.label) for each in record.facts] == [(0, 1, "x")]


def test_brat_joins_normalisations_and_equivalences(tmp_path):
    lines = [f"T{n}\t{type} {a} {b}\t{TEXT[a:b]}" for n, (a, b, type, _) in enumerate(MENTIONS)]
    lines += ["*\tEquiv T2 T4", "*\tAlias T0 T2", "*\tOr T1 T3", "N1\tReference T0 DB:1\tZ"]
    lines += ["N2\tReference T1 DB:2\ta", "N3\tReference T1 DB:3\tb"]
    (record,) = read_path(
        exports.write(tmp_path, {"a.ann": "\n".join(lines), "a.txt": TEXT})
    ).records
    both = ["liver or kidney damage"]
    assert clusters_of(record) == [
        ("DB:1", ["Zolpex", "ZPX", "tea"]),
        ("DB:2", both),
        ("DB:3", both),
    ]


def test_dygie_keeps_its_clusters_and_adds_no_spans_for_them(tmp_path):
    item = {
        "sentences": [["Bo", "ran", "his", "firm", "alone"]],
        "relations": [[[0, 0, 3, 3, "runs"]]],
    }
    item |= {
        "ner": [[[0, 0, "P"], [2, 2, "P"], [3, 3, "O"]]],
        "clusters": [[[0, 0], [2, 2], [4, 4]]],
    }
    result = read(tmp_path, item)
    assert clusters_of(result.records[0]) == [(None, ["Bo", "his"])]
    assert "lost some of its spans" in result.reasons


def test_inception_keeps_identifiers_and_chains(tmp_path):
    link, spans = {"value": "runs"}, {n: {"value": "X"} for n in (1, 3, 5)}
    spans[1] |= {"identifier": "Q1"}
    header, chain = "#T_CH=custom.CorefLink|referenceType|referenceRelation\n#T_RL", {1: 1, 5: 2}
    rows = []
    for line in tsv(link, spans=spans).replace("#T_RL", header).split("\n"):
        if (cells := line.split("\t"))[1:]:
            place = chain.get(int(cells[0][2:]) - 1)
            cells[5:5] = ["*[1]", f"*->1-{place}"] if place else ["_", "_"]
        rows.append("\t".join(cells))
    more = (
        '<c:CorefLink xmi:id="21" sofa="99" begin="3" end="7" next="22"/>'
        '<c:CorefLink xmi:id="22" sofa="99" begin="23" end="27"/>'
        '<c:CorefChain xmi:id="23" sofa="99" first="21"/>'
    )
    for name, content in (("a.tsv", "\n".join(rows)), ("a.xmi", xmi(link, spans=spans, more=more))):
        (record,) = read(tmp_path / name, content, name=name).records
        assert clusters_of(record) == [("Q1", ["Edda", "Umeå"])]
