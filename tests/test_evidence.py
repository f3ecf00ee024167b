"""What `convert` works out from a file, and where it stops or warns instead."""

import json
import zipfile

import pytest

from spacy_relvote import RelvoteError

from . import exports
from .commands import DEMO, fail, run
from .conversions import read, read_path
from .exports import EXPECTED, NATIVE, OPENNRE, TACRED
from .samples import read_records

WORDS = ["Zoë", "Ray", "joined", "Acme", "Labs", "in", "May", "."]
TRIPLE = ("Zoë Ray", "works_for", "Acme Labs")


def native(*spans, text=exports.TEXT, **fields):
    return NATIVE | {"text": text, "spans": [{"start": a, "end": b} for a, b in spans], **fields}


def test_inclusive_ends_are_seen_at_the_edges_of_words(tmp_path):
    inclusive = native((5, 11), (20, 23))
    # Both readings of this one end between words.
    doubtful = native((0, 1), (9, 12), text="Bo joins Inc.. Yes")
    result = read(tmp_path, inclusive, inclusive, doubtful)
    assert result.relations == [*EXPECTED * 2, ("Bo", "works_for", "Inc.")]
    assert result.ledger.totals()["spans"]["repaired"] == 6
    assert read(tmp_path, inclusive, ends="exclusive").relations == [("Zoë Ra", "works_for", "Acm")]
    assert not read(tmp_path, inclusive | {"version": 1}).ledger.entries


def test_a_file_with_both_kinds_of_end_stops(tmp_path):
    with pytest.raises(RelvoteError, match=r"may be inclusive.*--ends"):
        read(tmp_path, *[NATIVE, native((5, 11), (20, 23))] * 3)
    result = read(tmp_path, *[NATIVE] * 20, native((5, 11), (20, 23)))
    assert result.relations[0] == EXPECTED[0] and not result.ledger.entries


def test_offsets_that_mostly_cut_words_get_a_warning(tmp_path):
    assert "inside a word" in read(tmp_path, *[native((1, 3), (6, 10))] * 3).warnings


def test_a_name_settles_the_ends_of_tokens(tmp_path):
    names = {"h": {"name": "zoë ray", "pos": [0, 1]}, "t": {"name": "Acme Labs", "pos": [3, 4]}}
    assert read(tmp_path, {"token": WORDS, "relation": "works_for", **names}).relations == [TRIPLE]


def test_tacred_with_exclusive_ends_stops_unless_the_file_proves_them(tmp_path):
    item = TACRED | {"token": WORDS, "subj_start": 0, "subj_end": 2, "obj_start": 3, "obj_end": 5}
    with pytest.raises(RelvoteError, match=r"may be exclusive.*Hugging Face.*--ends exclusive"):
        read(tmp_path, item)
    assert read(tmp_path, item, ends="exclusive").relations == [TRIPLE]
    assert read(tmp_path, *[item | {"token": WORDS[:5]}] * 2).relations == [TRIPLE] * 2
    lower = item | {"token": [*map(str.lower, WORDS)], "subj_end": 1, "obj_end": 4}
    with pytest.raises(RelvoteError, match="may be exclusive"):
        read(tmp_path, *[lower] * 20)


def test_the_names_for_no_relation(tmp_path):
    labels = ["knows", "unknown", "None", "other", "NO_RELATION", "no relation", "N/A"]
    items = [OPENNRE | {"relation": label} for label in labels]
    result = read(tmp_path, *items)
    assert [label for _, label, _ in result.relations] == labels[:2]
    assert result.ledger.kept["unrelated pairs"] == 5
    assert "--label-map 'unknown=no_relation'" in result.warnings
    result = read(tmp_path, *items, label_map=["unknown=no_relation,other=other"])
    assert [label for _, label, _ in result.relations] == ["knows", "other"]
    assert "was kept" not in result.warnings
    # Where only related pairs are listed, it is a label like any.
    listed = read(tmp_path, NATIVE | {"relations": [{"head": 0, "tail": 1, "label": "Other"}]})
    assert len(listed.relations) == 1 and "'Other' was kept" in listed.warnings


def test_labels_that_differ_in_case_are_named(tmp_path):
    other = json.dumps(NATIVE).replace("works_for", "Works For").replace("PERSON", "Person")
    source = exports.write(tmp_path, {"a.jsonl": exports.lines(NATIVE) + other})
    output = run("relvote", "convert", source, tmp_path / "b.jsonl")
    assert "--label-map 'Works For=works_for'" in output and "'Person=PERSON'" in output


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        (native((5, 12), (20, 99)), "outside the text"),
        (native((5, 12), (-1, 3)), "outside the text"),
        (native((5, 12)), "names a span that the file does not have"),
        ({"spans": [{"start": 5, "end": 12, "text": "Bo"}] * 2}, "not what the file quotes"),
        ({"relations": [{"head": 0, "tail": 1, "label": None}]}, "has no label"),
    ],
)
def test_an_unusable_annotation_is_a_ledger_entry(tmp_path, changes, reason):
    result = read(tmp_path, NATIVE, NATIVE | changes)
    assert (len(result.records), result.relations) == (2, EXPECTED) and reason in result.reasons


def test_a_head_outside_its_span_and_other_programs_tokens_are_left_out(tmp_path):
    spans = [NATIVE["spans"][0] | {"head": [0, 4]}, NATIVE["spans"][1]]
    result = read(tmp_path, NATIVE | {"spans": spans, "tokens": exports.WORDS, "meta": "wire"})
    assert result.relations == EXPECTED and result.records[0].spans[0].head is None
    assert "its head lies outside" in result.reasons and "'tokens'" in result.warnings


def test_skip_bad_enters_each_unreadable_record_and_goes_on(tmp_path):
    good = exports.lines(NATIVE)
    content = '{"text": "cut\n' + good + exports.lines(NATIVE | {"tokens": [[0, 2]]}) + good
    with pytest.raises(RelvoteError, match=r"line 1: Invalid JSON.*--skip-bad"):
        read(tmp_path, content)
    result = read(tmp_path, content, skip_bad=True)
    places = result.ledger.entries["dropped", "documents", "it cannot be read"]
    assert result.relations == EXPECTED * 2
    assert "line 1: Invalid JSON" in places[0] and "line 3: 'tokens'" in places[1]


def test_semeval_goes_on_after_an_empty_tag_or_a_missing_label(tmp_path):
    good = '1\t"<e1> Bo </e1> met <e2> Cy </e2> ."\nmet(e1,e2)\nComment: not <e1>a</e1>\n\n'
    content = (
        good + '2\t"A <e1> </e1> in <e2>Oslo</e2>"\nin(e1,e2)\n3\t"<e1>a</e1> <e2>b</e2>"\n' + good
    )
    with pytest.raises(RelvoteError, match=r"line 5: its <e1> is empty.*--skip-bad"):
        read(tmp_path, content, name="a.txt")
    result = read(tmp_path, content, name="a.txt", skip_bad=True)
    assert result.relations == [("Bo", "met", "Cy")] * 2
    assert result.ledger.totals()["documents"]["dropped"] == 2


def test_opennre_as_python_literals_and_with_several_labels(tmp_path):
    assert read(tmp_path, f"{OPENNRE}\n", name="a.txt").relations == EXPECTED
    mark = tmp_path / "ran"
    with pytest.raises(RelvoteError, match="line 2: Invalid JSON"):
        read(tmp_path, f"{OPENNRE}\n{{'token': open({str(mark)!r}, 'w')}}\n", name="a.txt")
    assert not mark.exists()
    item = {"text": "Bo met Cy", "h": {"pos": [0, 2]}, "t": {"pos": [7, 9]}}
    result = read(tmp_path, item | {"anno_relation_list": ["met", "knows"]})
    assert result.relations == [("Bo", "met", "Cy"), ("Bo", "knows", "Cy")]


def test_docred_as_hugging_face_has_it(tmp_path):
    (item,) = json.loads(exports.FILES["docred"]["a.json"])
    names = {"relation_id": ["P108"], "relation_text": ["works_for"]}
    item["labels"] = {"head": [0], "tail": [1], "evidence": [[1]], **names}
    assert read(tmp_path, item).relations == [("Zoë Ray", "P108", "Acme")]
    assert read(tmp_path, item, fields=["label=relation_text"]).relations == EXPECTED


def test_lines_keep_their_sentences(tmp_path):
    text = "Bo met Cy Di left\n Ed came\nand went"
    item = native((0, 2), (7, 9), text=text, sentences=[[0, 9], [10, 17], [19, 35]])
    records = read(tmp_path, item, lines=True).records
    assert [each.sentences for each in records] == [[(0, 9), (10, 17)], [(0, 7)], [(0, 8)]]


def test_dev_keeps_twins_together(tmp_path):
    texts = [f"Bo met Cy on day {n}" for n in range(20)]
    twins = [native((0, 2), (7, 9), text=text) for text in (*texts, *map(str.upper, texts))]
    source = exports.write(tmp_path, {"a.jsonl": exports.lines(*twins)})
    run("relvote", "convert", source, tmp_path / "train.jsonl", "--dev", tmp_path / "dev.jsonl")
    train, dev = (
        [each.text.lower() for each in read_records(tmp_path / f"{part}.jsonl")]
        for part in ("train", "dev")
    )
    assert (len(train), len(dev)) == (36, 4) and not {*train} & {*dev}


def test_a_test_file_from_an_earlier_split_is_refused(tmp_path):
    command = ["relvote", "convert", DEMO / "dev.jsonl", tmp_path, "--base", "blank:en"]
    run(*command, "--split")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "test.spacy is left from" in fail(*command, "--shares", "90,10", "--seed", 1)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    source = exports.write(tmp_path, exports.FILES["jsonl"])
    run("relvote", "convert", source, tmp_path / "test.spacy", "--base", "blank:en")
    assert "no part of this split" in run(*command, "--shares", "90,10")


def test_an_archive_or_a_workbook_in_a_folder_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("a.jsonl", exports.lines(NATIVE))
    (tmp_path / "pairs.xlsx").write_bytes(b"PK")
    with pytest.raises(RelvoteError, match=r"export\.zip: it is an archive.*pairs\.xlsx.*as CSV"):
        read_path(tmp_path)
    exports.write(tmp_path, exports.FILES["jsonl"])
    assert "it is an archive" in read_path(tmp_path).reasons


def test_a_long_ledger_counts_the_places_that_it_does_not_keep(tmp_path):
    source = exports.write(tmp_path, {"a.jsonl": exports.lines(native((4, 12), (20, 24))) * 1100})
    output = run("relvote", "convert", source, tmp_path / "b.jsonl")
    assert "Repaired 1100 of the spans" in output and "and 1097 more places" in output
    assert (tmp_path / "b.jsonl").read_text().count("\n") == 1100
