"""The options of `convert`, and its ledger."""

import json
import zipfile

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_relvote.formats import parsing
from spacy_relvote.formats.doc_bins import join_doc_bins

from . import exports
from .commands import DEMO, fail, run
from .exports import ANN, EXPECTED, FILES, NATIVE, TEXT
from .samples import clauses, read_records, triples


def texts(path):
    return [record.text for record in read_records(path)]


def test_files_folders_and_archives_are_read_once_each(tmp_path):
    files = {"b/a.ann": ANN, "b/a.txt": TEXT, "b/annotation.conf": "[x]", "b/.x.json": "{"}
    exports.write(tmp_path, {**files, "b/logo.png": b"\x89PNG", **FILES["doccano"]})
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        for name, content in {**files, "__MACOSX/b/a.ann": ""}.items():
            archive.writestr(name, content)
    inputs = [tmp_path / name for name in ("b", "b/a.txt", "a.jsonl", "c.zip")]
    output = run("relvote", "convert", *inputs, tmp_path / "out.jsonl")
    assert [exports.relations(each) for each in read_records(tmp_path / "out.jsonl")] == [
        EXPECTED
    ] * 3
    assert "Dropped 1 of the files" in output and "logo.png" in output


def test_an_earlier_output_in_the_input_folder_is_neither_read_nor_lost(tmp_path):
    exports.write(tmp_path, FILES["brat"])
    for _ in range(2):
        command = ("relvote", "convert", tmp_path, tmp_path / "out.spacy", "--base", "blank:en")
        assert "1 documents" in run(*command)
    exports.write(tmp_path, FILES["doccano"])
    assert "different files" in fail("relvote", "convert", tmp_path, tmp_path / "a.jsonl")


def test_train_and_test_files_in_one_corpus_are_pointed_out(tmp_path):
    exports.write(tmp_path, {f"in/{n}.jsonl": exports.lines(NATIVE) for n in ("train", "test")})
    assert "keep them apart" in run("relvote", "convert", tmp_path / "in", tmp_path / "out.jsonl")


def test_the_ledger_adds_up_and_places_each_loss(tmp_path):
    broken = [exports.doccano(TEXT, (4, 12), (90, 99)) for _ in range(5)]
    source = exports.write(tmp_path, {"a.jsonl": exports.lines(exports.doccano(), *broken)})
    output = run(
        "relvote", "convert", source, tmp_path / "b.jsonl", "--ledger", tmp_path / "l.json"
    )
    assert "a.jsonl, line 2, span 71" in output and "and 2 more places" in output
    ledger = json.loads((tmp_path / "l.json").read_text())
    assert ledger["totals"]["spans"] == {"read": 12, "kept": 7, "repaired": 5, "dropped": 5}
    assert ledger["totals"]["relations"] == {"read": 6, "kept": 1, "repaired": 0, "dropped": 5}
    assert [len(entry["places"]) for entry in ledger["entries"]] == [5, 5, 5]
    assert len(texts(tmp_path / "b.jsonl")) == 6


def test_split_is_seeded_and_keeps_equal_texts_together(tmp_path):
    def split(*options):
        source = DEMO / "train.jsonl"
        (tmp_path / "again.jsonl").write_bytes(source.read_bytes())
        inputs = source, tmp_path / "again.jsonl"
        run("relvote", "convert", *inputs, tmp_path / "c.jsonl", "--split", *options)
        return [texts(tmp_path / f"c.{part}.jsonl") for part in ("train", "dev", "test")]

    parts = split()
    assert sorted(sum(parts, [])) == sorted(texts(DEMO / "train.jsonl") * 2)  # noqa: RUF017
    assert [len(set(part)) for part in parts] == [127, 16, 16]
    assert parts == split() != split("--seed", 1)
    assert [len(set(part)) for part in split("--shares", "2,1,1")] == pytest.approx([79, 40, 40], 1)
    assert "80,10,10" in fail("relvote", "convert", DEMO / "dev.jsonl", tmp_path, "--shares", "a,1")


def test_lines_become_documents_unless_a_relation_joins_them(tmp_path):
    text = "Ada met Bo\n\n  Cy met Di \nEd met\nFay\nnobody\nGus met Hal"
    names = ["Ada", "Bo", "Cy", "Di", "Ed", "Fay", "Gus", "Hal"]
    ann = [f"T{n}\tP {text.index(w)} {text.index(w) + len(w)}\t{w}" for n, w in enumerate(names)]
    ann += [f"R{n}\tmet Arg1:T{n} Arg2:T{n + 1}" for n in (0, 2, 4, 6)]
    source = exports.write(tmp_path, {"a.ann": "\n".join(ann), "a.txt": text})
    assert "--lines" in fail("relvote", "convert", source, tmp_path / "out", "--split")
    run("relvote", "convert", source, tmp_path / "out.jsonl", "--lines")
    records = read_records(tmp_path / "out.jsonl")
    assert [each.text for each in records][1:4] == ["Cy met Di", "Ed met\nFay", "nobody"]
    found = [relation for each in records for relation in exports.relations(each)]
    assert found == [(a, "met", b) for a, b in zip(names[::2], names[1::2], strict=True)]


def test_the_label_map_renames_merges_and_removes(tmp_path):
    labels = ["works_for", "travaillé: à, pour", "visits"]
    relations = [{"head": 0, "tail": 1, "label": label} for label in labels]
    files = {"a.jsonl": exports.lines(NATIVE | {"relations": relations})}
    source = exports.write(tmp_path, {**files, "map.json": json.dumps({labels[1]: "job"})})
    command = ["relvote", "convert", source, tmp_path / "out.jsonl", "--label-map"]
    run(*command, "works_for=job,visits=,ORG=Firm", "--label-map", tmp_path / "map.json")
    (record,) = read_records(tmp_path / "out.jsonl")
    assert [each.label for each in (*record.spans, *record.relations)] == ["PERSON", "Firm", "job"]
    assert "the data has ORG, PERSON" in fail(*command, "Org=Firm")


def test_several_processes_write_the_same_corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "_BATCH_CHARACTERS", 1000)
    for n in (1, 2):
        options = "--base", "blank:en", "--n-process", n
        run("relvote", "convert", DEMO / "train.jsonl", tmp_path / f"{n}.spacy", *options)
    assert (tmp_path / "1.spacy").read_bytes() == (tmp_path / "2.spacy").read_bytes()


def test_joined_doc_bins_equal_spacys_own(nlp):
    docs = clauses(nlp.vocab)
    docs[3].spans["x"], docs[4].cats = [docs[3][:2]], {"a": 1.0}
    parts = [DocBin(docs=each, store_user_data=True).to_bytes() for each in (docs[:4], docs[4:])]
    joined = DocBin().from_bytes(b"".join(join_doc_bins(parts)))
    whole = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    assert joined.to_bytes() == whole.to_bytes()
    assert [*map(triples, joined.get_docs(spacy.blank("en").vocab))] == [*map(triples, docs)]
