"""The general reader: texts with triples, and tables of pairs."""

import json

import pyarrow
import pytest
from pyarrow.parquet import write_table

from benchmarks import reading
from spacy_relvote import RelvoteError

from . import exports
from .conversions import read, read_path

TEXT = "Zoë Ray joined Acme Labs in Oslo."
WORDS = ["Zoë", "Ray", "joined", "Acme", "Labs", "in", "Oslo", "."]
TRIPLE = ("Zoë Ray", "works_for", "Acme Labs")
HEAD, LABEL, TAIL = TRIPLE
PAIR = {"text": TEXT, "head": HEAD, "relation": LABEL, "tail": TAIL}
PERSON = {"text": HEAD, "start": 0, "end": 7, "type": "PER"}
FIRM = {"text": TAIL, "start": 15, "end": 24, "type": "ORG"}
HEADER = "sentence,head,relation,tail\n"


def extents(record):
    return [(span.start, span.end) for span in record.spans]


@pytest.mark.parametrize(
    "item",
    [
        PAIR,
        {"Sentence": TEXT, "Subject": HEAD, "Predicate": LABEL, "Object": TAIL},
        {"text": TEXT, "triples": [{"subject": HEAD, "relation": LABEL, "object": TAIL}]},
        {"text": TEXT, "triples": [{"s": HEAD, "p": LABEL, "o": TAIL}]},
        {"text": TEXT, "triples": {"head": [HEAD], "type": [LABEL], "tail": [TAIL]}},
        {"text": TEXT, "triple_list": [TRIPLE]},
        {"text": TEXT, "triple": TRIPLE},
        {"text": TEXT, "triples": [" | ".join(TRIPLE)]},
        {"text": TEXT, "triples": f"({', '.join(TRIPLE)})"},
        {"text": TEXT, "triples": str([TRIPLE])},
        {"context": TEXT, "triplets": f"<triplet> {HEAD} <subj> {TAIL} <obj> {LABEL}"},
        {
            "sentText": TEXT,
            "relationMentions": [{"em1Text": HEAD, "em2Text": TAIL, "label": LABEL}],
        },
        {"text": TEXT, "triples": [["zoe\u0308_ray", LABEL, "ACME  LABS"]]},
        {"sentence": "<e2>Zoë Ray</e2> joined <e1>Acme Labs</e1>.", "label": f"{LABEL}(e2,e1)"},
        {"sentence": "[E1]Zoë Ray[/E1] joined [E2]Acme Labs[/E2].", "label": LABEL},
        {"tokens": WORDS, "head": [0, 2], "tail": [3, 5], "relation": LABEL},
        {"tokens": WORDS, "h": ["zoë", "Q1", [[0, 1]]], "t": ["a", "Q2", [[3, 4]]], "label": LABEL},
        {LABEL: [{"tokens": WORDS, "h": ["zoë", "Q1", [[0, 1]]], "t": ["a", "Q2", [[3, 4]]]}]},
        {"version": 1, "data": [PAIR]},
        {name: {"0": cell} for name, cell in PAIR.items()},
        {"context": WORDS, "e1_start": 3, "e1_end": 4, "e2_start": 0, "e2_end": 1}
        | {"e1_name": TAIL, "e2_name": "Z. Ray", "relation": LABEL, "invert_relation": 1},
        PAIR | {"head_start": 0, "head_end": 2, "tail_start": 3, "tail_end": 5},
    ],
)
def test_a_layout_without_types(tmp_path, item):
    result = read(tmp_path, item)
    assert result.relations == [TRIPLE] and dict(result.ledger.formats) == {"table": 1}
    assert [each.label for each in result.records[0].spans] == ["ENTITY"] * 2
    assert sorted(extents(result.records[0])) == [(0, 7), (15, 24)]


@pytest.mark.parametrize(
    "item",
    [
        PAIR | {"head_type": "PER", "tail_type": "ORG"},
        PAIR | {"head": PERSON, "tail": FIRM},
        PAIR | {"head": PERSON | {"end": 6}, "tail": FIRM | {"end": 23}},
        PAIR | {"head": PERSON | {"start": 2, "end": 9}, "tail": FIRM | {"start": 90, "end": 99}},
        PAIR | {"head": [HEAD, "PER"], "tail": [TAIL, "ORG"]},
        {"text": TEXT, "entities": [PERSON, FIRM], "relations": [[0, 1, LABEL]]},
        {"text": TEXT, "entities": [[0, 7, "PER"], [15, 24, "ORG"]], "triples": [TRIPLE]},
        {"text": TEXT, "entities": [[HEAD, "PER"], [TAIL, "ORG"]], "triples": [TRIPLE]},
        {
            "text": TEXT,
            "spans": [PERSON, FIRM],
            "relations": [{"head": 0, "tail": 1, "label": LABEL}],
        },
        {"text": TEXT, "entities": [PERSON | {"id": 1}, FIRM | {"id": 0}]}
        | {"relations": [{"source": 1, "target": 0, "type": LABEL}]},
        {"text": TEXT, "entities": [PERSON | {"id": "T1"}, FIRM | {"id": "T2"}]}
        | {"relations": [{"arg1": "T1", "arg2": "T2", "type": LABEL}]},
        {"tokens": WORDS, "entities": {"start": [0, 3], "end": [2, 5], "type": ["PER", "ORG"]}}
        | {"relations": {"head": [0], "tail": [1], "type": [LABEL]}},
    ],
)
def test_a_layout_with_types(tmp_path, item):
    result = read(tmp_path, item)
    assert result.relations == [TRIPLE]
    spans = [(each.start, each.end, each.label) for each in result.records[0].spans]
    assert spans == [(0, 7, "PER"), (15, 24, "ORG")]


def test_cells_hold_lists_numbers_and_escaped_formulas(tmp_path):
    listed = f'text;triples\n{TEXT};"{[TRIPLE]}"\nNothing here.;[]\nNor here.;\n'
    result = read(tmp_path, listed, name="a.csv")
    assert (result.relations, len(result.records)) == ([TRIPLE], 3)
    placed = "Text\tHead Start\tHead End\tTail Start\tTail End\tLabel\n"
    placed += f"{TEXT}\t0\t7.0\t15\t24\t{LABEL}\n"
    assert read(tmp_path, placed, name="a.txt").relations == [TRIPLE]
    escaped = HEADER + "'@bo joined Acme.,'@bo,works_for,Acme\n"
    assert read(tmp_path, escaped, name="a.csv").records[0].text == "@bo joined Acme."


def test_rows_with_one_text_become_one_document_wherever_they_stand(tmp_path):
    rows = [f"{TEXT},{','.join(TRIPLE)}", "Bo met Cy.,Bo,met,Cy", f"{TEXT} ,{TAIL},based_in,Oslo"]
    first, second = read(tmp_path, HEADER + "\n".join(rows), name="a.csv").records
    assert exports.relations(first) == [TRIPLE, (TAIL, "based_in", "Oslo")]
    assert (len(first.spans), first.unjudged, second.text) == (3, None, "Bo met Cy.")
    # A file that lists unrelated pairs has not judged those that it leaves out.
    rows.append("Di saw Ed.,Di,no_relation,Ed")
    first, *_ = read(tmp_path, HEADER + "\n".join(rows), name="a.csv").records
    assert first.unjudged.pairs == [(0, 2), (2, 0)]


def test_names_are_whole_words_and_the_nearest_are_related(tmp_path):
    text = "Ann's annual talk: Oslo Bank is in Oslo, and Ann runs Oslo Bank."
    triples = [["Ann", "runs", "Oslo Bank"], ["Oslo Bank", "in", "Oslo"], ["Bo", "knows", "Ann"]]
    result = read(tmp_path, {"text": text, "triples": triples})
    (record,) = result.records
    assert extents(record) == [(0, 3), (45, 48), (19, 28), (54, 63), (35, 39)]
    assert [(each.head, each.tail) for each in record.relations] == [(1, 3), (2, 4)]
    assert set(record.unjudged.pairs) == {(0, 2), (0, 3), (1, 2), (3, 4)}
    assert "more than once" in result.reasons and "not in the text" in result.reasons
    unspaced = {"text": "林舟在华川工作。", "spo_list": [["林舟", "任职", "华川"]]}
    assert read(tmp_path, unspaced).relations == [("林舟", "任职", "华川")]


def test_fields_steer_it_and_errors_name_them(tmp_path):
    table = f"Satz,Wer,Was,Wo\n{TEXT},{','.join(TRIPLE)}\n"
    with pytest.raises(RelvoteError, match=r"'Satz', 'Wer'.*--fields text=NAME"):
        read(tmp_path, table, name="a.csv")
    fields = "text=satz,head=wer,label=was,tail=wo"
    assert read(tmp_path, table, name="a.csv", fields=[fields]).relations == [TRIPLE]
    with pytest.raises(RelvoteError, match="has no 'Art', which --fields names as the head_type"):
        read(tmp_path, table, name="a.csv", fields=[fields, "head_type=Art"])
    bare = f"{LABEL}\t<e1>Zoë Ray</e1> joined <e2>Acme Labs</e2>\n"
    assert read(tmp_path, bare, name="a.tsv", fields=["label=1,text=2"]).relations == [TRIPLE]

    turned = {"text": TEXT, "triples": [[HEAD, TAIL, LABEL]]}
    with pytest.raises(RelvoteError, match="--fields head=1,tail=2,label=3"):
        read(tmp_path, turned)
    assert read(tmp_path, turned, fields=["head=1,tail=2,label=3"]).relations == [TRIPLE]
    nested = {"text": TEXT, "gold": [{"who": HEAD, "how": LABEL, "where": TAIL}]}
    fields = "relations=gold,head=who,label=how,tail=where"
    assert read(tmp_path, nested, fields=[fields]).relations == [TRIPLE]


def test_what_could_be_read_in_two_ways_stops_even_with_skip_bad(tmp_path):
    with pytest.raises(RelvoteError, match="--fields label=relation or --fields label=label"):
        read(tmp_path, PAIR | {"label": 1}, skip_bad=True)
    with pytest.raises(RelvoteError, match="either 'Acme Labs' or 'joined' could be the label"):
        read(tmp_path, {"text": TEXT, "triples": [[HEAD, TAIL, "joined"]]}, skip_bad=True)
    unspaced = {"text": "林舟在华川工作了", "head": [0, 2], "tail": [3, 5], "relation": "任职"}
    with pytest.raises(RelvoteError, match=r"--ends exclusive.*'林舟'.*--ends inclusive.*'林舟在'"):
        read(tmp_path, unspaced, skip_bad=True)
    assert read(tmp_path, unspaced, ends="exclusive").relations == [("林舟", "任职", "华川")]


def test_class_numbers_need_names(tmp_path):
    items = [PAIR | {"relation": 3}, PAIR | {"text": f"{TEXT} Yes.", "relation": 12}]
    with pytest.raises(
        RelvoteError, match=r"label 3 is a class number.*--label-map 3=NAME,12=NAME"
    ):
        read(tmp_path, *items)
    result = read(tmp_path, *items, label_map=["3=employs(e2,e1),12=Other"])
    assert result.relations == [(TAIL, "employs", HEAD)]
    assert result.ledger.kept["unrelated pairs"] == 1


def test_parquet_has_any_layout_and_may_name_its_classes(tmp_path):
    path = tmp_path / "a.parquet"
    features = {"relation": {"_type": "ClassLabel", "names": ["no_relation", LABEL]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    items = [PAIR | {"relation": 1}, PAIR | {"text": f"{TEXT} No.", "relation": 0}]
    write_table(pyarrow.Table.from_pylist(items, metadata=metadata), path)
    assert read_path(path).relations == [TRIPLE]
    write_table(pyarrow.Table.from_pylist([exports.NATIVE]), path)
    assert read_path(path).relations == exports.EXPECTED
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(RelvoteError, match="not a whole Parquet file"):
        read_path(path)


def test_a_bad_row_stops_or_enters_the_ledger(tmp_path):
    table = (
        HEADER + f"{TEXT},{','.join(TRIPLE)}\n,Bo,met,Cy\nBo met Cy.,Bo,met,\nDi, Ed,Di,met,Ed\n"
    )
    with pytest.raises(RelvoteError, match=r"a.csv, line 3: it has no text.*--skip-bad"):
        read(tmp_path, table, name="a.csv")
    result = read(tmp_path, table, name="a.csv", skip_bad=True)
    assert result.relations == [TRIPLE] and "it has no tail" in result.reasons
    assert result.ledger.totals()["documents"] == {
        "read": 4,
        "kept": 2,
        "repaired": 0,
        "dropped": 2,
    }


def test_a_text_that_nobody_annotated_is_no_negative_example(tmp_path):
    table = (
        HEADER + f"{TEXT},{','.join(TRIPLE)}\nNot read yet.,,,\nIt rained.,,no_relation,\nTotal\n"
    )
    result = read(tmp_path, table, name="a.csv")
    assert [each.text for each in result.records] == [TEXT, "It rained."]
    assert result.ledger.totals()["documents"]["dropped"] == 2


def test_offsets_as_floats_strings_or_nulls_and_before_accents_were_decomposed(tmp_path):
    placed = {"text": TEXT.replace("ë", "e\u0308"), "head": [0.0, 7.0], "tail": ["15", "24"]}
    assert read(tmp_path, placed | {"label": LABEL}).relations == [TRIPLE]
    entities = [PERSON, FIRM, {"id": 5, "start": None, "type": "LOC"}]
    result = read(tmp_path, {"text": TEXT, "entities": entities, "triples": [TRIPLE]})
    assert result.relations == [TRIPLE] and "neither offsets nor a name" in result.reasons


def test_a_table_in_another_encoding_names_the_option(tmp_path):
    table = f"{HEADER}{TEXT},{','.join(TRIPLE)}\n".encode("cp1252")
    with pytest.raises(RelvoteError, match=r"line 2: not UTF-8.*--encoding"):
        read(tmp_path, table, name="a.csv")
    assert read(tmp_path, table, name="a.csv", encoding="cp1252").relations == [TRIPLE]


def test_a_table_beside_an_export_is_not_taken_for_gold(tmp_path):
    table = HEADER + f"{TEXT},{','.join(TRIPLE)}\n"
    exports.write(tmp_path, {**exports.FILES["brat"], "found.csv": table, "labels.json": '["a"]'})
    result = read_path(tmp_path)
    assert result.relations == exports.EXPECTED and "it is table" in result.reasons


@pytest.mark.parametrize(
    "item",
    [
        PAIR | {"head": PERSON, "tail_start": 15, "tail_end": 24, "id": 1, "reversed": 0},
        {"text": TEXT, "entities": [PERSON, [15, 24, "ORG"]], "relations": [[0, 1, LABEL]]},
        {"tokens": WORDS, "triples": [{"h": {"indices": [[0, 1]]}, "t": TAIL, "r": LABEL}]},
    ],
)
def test_a_value_of_any_other_type_is_read_or_clearly_refused(tmp_path, item):
    def variants(value):
        yield from (None, -1, 10**30, 1.5, "", "\ud800", [], [[]], {}, {"a": [1]})
        if isinstance(value, dict):
            yield from ({**value, key: each} for key in value for each in variants(value[key]))
        elif isinstance(value, list):
            yield from ([each, *value[1:]] for each in variants(value[0]))

    assert read(tmp_path, item).relations == [TRIPLE]
    for variant in variants(item):
        try:
            assert read(tmp_path, json.dumps(variant), format="table").relations
        except RelvoteError as error:
            assert "a.jsonl" in str(error)


@pytest.mark.parametrize("layout", reading.LAYOUTS)
def test_the_benchmarks_files_hold_the_same_pairs(tmp_path, layout):
    pairs = [(each["head"], each["relation"], each["tail"]) for each in reading.make_pairs(5)]
    assert read_path(reading.write(tmp_path / layout, layout, 5)).relations == pairs


def test_real_corpora_of_pairs_arrive(corpora):
    if not (path := corpora.parent / "open" / "core" / "test.json.xz").exists():
        pytest.skip("needs CORE")
    assert len(read_path(path).relations) == 708
