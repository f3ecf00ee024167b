"""`extract`: every input and output, bad records, and runs that are cut short."""

import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import networkx
import pyarrow
import pytest
import spacy
from pyarrow import parquet
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_relvote.extraction import annotator
from spacy_relvote.extraction.inputs import STDIN, Input
from spacy_relvote.extraction.items import Item
from spacy_relvote.extraction.journal import Journal
from spacy_relvote.formats import lines
from spacy_relvote.formats.writers.output import Output
from spacy_relvote.pairs import generator

from . import exports
from .commands import fail, run
from .samples import read_records, triples

TEXTS = ["Ada joined the old Acme.", "Nobody is here.", "Boris founded the old Cobalt."]
FOUND = [[("Ada", "works_for", "Acme")], [], [("Cobalt", "founded_by", "Boris")]]


def invoke(*arguments, input=None):
    command = ["relvote", "extract", *map(str, arguments)]
    return CliRunner().invoke(spacy.cli.app, command, input=input, catch_exceptions=False)


def read(path):
    return {record.id: exports.relations(record) for record in read_records(path)}


def write_texts(path, texts):
    path.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts)))
    return path


def test_every_input_gives_the_same_relations(raw_text_model, tmp_path):
    rows = [{"key": f"k{n}", "body": text} for n, text in enumerate(TEXTS)]
    table = "\ufeffkey;body\r\n" + "".join(f'{r["key"]};"{r["body"]}"\r\n\r\n' for r in rows)
    exports.write(tmp_path, {"in/a.jsonl": exports.lines(*rows), "in/b.csv": table})
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "in/c.parquet")
    output, columns = tmp_path / "out.jsonl", ("--text-column", "body", "--id-column", "key")
    for source in (tmp_path / "in").iterdir():
        run("relvote", "extract", raw_text_model, source, output, *columns)
        assert read(output) == dict(zip(["k0", "k1", "k2"], FOUND, strict=True))
    for piped in ("\n".join(TEXTS), exports.lines(*({"text": text} for text in TEXTS))):
        assert invoke(raw_text_model, "-", output, input=piped).exit_code == 0
        assert read(output) == dict(enumerate(FOUND, start=1))
    assert "--fields" in fail("relvote", "extract", raw_text_model, tmp_path / "in/b.csv", output)


def test_a_folder_of_texts_and_docs(raw_text_model, tmp_path):
    docs = DocBin(docs=[spacy.blank("en")(TEXTS[2])]).to_bytes()
    files = {
        "in/a.txt": "\r\n".join(TEXTS),
        "in/sub/b.spacy": docs,
        "in/c.png": "",
        "in/.d.txt": "x",
    }
    exports.write(tmp_path, files)
    command = "relvote", "extract", raw_text_model, tmp_path / "in", tmp_path / "out.jsonl"
    assert "c.png" in run(*command)
    assert read(tmp_path / "out.jsonl") == {"a.txt": FOUND[0] + FOUND[2], "sub/b.spacy:1": FOUND[2]}
    assert read_records(tmp_path / "out.jsonl")[0].text == files["in/a.txt"]
    run(*command, "--input-format", "lines")
    assert [*read(tmp_path / "out.jsonl")][:3] == ["a.txt:1", "a.txt:2", "a.txt:3"]
    assert "different files" in fail(*command[:-1], tmp_path / "in/sub/b.spacy")


def test_documents_keep_the_entities_that_they_have(raw_text_model, tmp_path):
    text = "Zed joined the old Acme and Cobalt."
    spans = [{"start": 0, "end": 3, "label": "PERSON"}, {"start": 19, "end": 23, "label": "ORG"}]
    rows = [
        {"text": text, "spans": spans, "meta": {"a": 1}},
        {"text": text},
        {"text": text, "spans": []},
    ]
    source = exports.write(tmp_path, {"in.jsonl": exports.lines(*rows)})
    for step in (source, tmp_path / "1.spacy"), (tmp_path / "1.spacy", tmp_path / "2.jsonl"):
        run("relvote", "extract", raw_text_model, *step)
    records = read_records(tmp_path / "2.jsonl")
    assert [[span.start for span in each.spans] for each in records] == [[0, 19], [19, 28], []]
    assert records[0].meta == {"a": 1} and 0.5 < records[0].relations[0].score <= 1


def test_tables_and_the_graph_have_offsets_and_keep_text_as_text(raw_text_model, tmp_path):
    texts = {"=1+1": f"{TEXTS[1]} {TEXTS[0]} {TEXTS[0]}", "b": "=<a>\x01, " + TEXTS[2]}
    content = exports.lines(*({"id": id, "text": text} for id, text in texts.items()))
    source = exports.write(tmp_path, {"in.jsonl": content})
    for suffix in ("csv", "parquet", "graphml"):
        run("relvote", "extract", raw_text_model, source, tmp_path / f"out.{suffix}")
    rows = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert [row["sentence"] for row in rows] == [TEXTS[0], TEXTS[0], texts["b"]]
    for row, end in ((row, end) for row in rows for end in ("head", "tail")):
        assert texts[row["id"]][row[f"{end}_start"] : row[f"{end}_end"]] == row[f"{end}_text"]
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        cells = [*csv.DictReader(file)]
    assert (cells[0]["id"], cells[2]["sentence"]) == ("'=1+1", "'" + texts["b"])
    assert cells[1] == {name: str(value) for name, value in rows[1].items()} | {"id": "'=1+1"}
    graph = networkx.read_graphml(tmp_path / "out.graphml")
    names = dict(graph.nodes(data="label"))
    edges = [(names[a], names[b], edge["head_start"]) for a, b, edge in graph.edges(data=True)]
    assert edges == [("Ada", "Acme", 16), ("Ada", "Acme", 41), ("Cobalt", "Boris", 29)]


def test_brat_output_stays_in_its_folder_and_replaces_no_work(raw_text_model, tmp_path):
    rows = [{"id": id, "text": TEXTS[0]} for id in ("../up", "../up", "")]
    source = exports.write(tmp_path, {"in.jsonl": exports.lines(*rows)})
    command = "relvote", "extract", raw_text_model, source, tmp_path / "out", "--format", "brat"
    run(*command)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out"]
    assert [*read(tmp_path / "out").values()] == [FOUND[0]] * 3
    assert "corrected work" in fail(*command)


def test_bad_records_are_placed_and_the_rest_goes_through(raw_text_model, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_RECORD_CHARACTERS", 1_100_000)
    monkeypatch.setattr(generator, "MAX_PAIRS", 100)
    bad = [
        *(b"{cut", b"[1]", b'{"text": 5}', b'{"text": "caf\xe9"}', rb'{"text": "\ud800"}'),
        b'{"text": "a", "spans": [{"start": 0, "end": 9}]}',
        *(json.dumps({"text": text}).encode() for text in ("a" * 1_000_001, "Ada " * 50)),
        b"x" * 2_500_000,
    ]
    good = json.dumps({"text": TEXTS[0]}).encode()
    table = b'id,text\n1,a,b\n2,caf\xe9\n3,"a,b"c\n4,' + TEXTS[0].encode()
    files = {"a.jsonl": b"\n".join([good, *bad, good]), "b.csv": table, "c.parquet": b"PAR1"}
    exports.write(tmp_path / "in", files)
    result = invoke(raw_text_model, tmp_path / "in", tmp_path / "out.jsonl")
    assert result.exit_code == 3 and "13 bad records" in result.output
    for name, numbers in (("a.jsonl", range(2, 11)), ("b.csv", range(2, 5))):
        assert all(f"{name}, line {line}: " in result.output for line in numbers)
    assert "1,000,001 characters" in result.output and "candidate pairs" in result.output
    assert read(tmp_path / "out.jsonl") == dict.fromkeys(["a.jsonl:1", "a.jsonl:11", "4"], FOUND[0])


def test_a_run_that_cannot_work_leaves_the_earlier_output(raw_text_model, trained, tmp_path):
    trained.to_disk(tmp_path / "no-ner")
    source, output = write_texts(tmp_path / "in.jsonl", TEXTS), tmp_path / "out.csv"
    output.write_text("earlier")
    assert "needs entities" in fail("relvote", "extract", tmp_path / "no-ner", source, output)
    command = "relvote", "extract", raw_text_model, source
    assert "No document" in fail(*command, output, "--text-column", "body")
    assert "--format" in fail(*command, tmp_path / "out.xlsx")
    (tmp_path / "no-ner/vocab/vectors").write_bytes(b"\x93NUMPY")
    assert "damaged" in fail("relvote", "extract", tmp_path / "no-ner", source, output)
    assert output.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "no-ner", "out.csv"]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_full_disk_harms_nothing_and_the_run_resumes(
    raw_text_model, tmp_path, monkeypatch, suffix
):
    monkeypatch.setattr(annotator, "_BATCH_DOCS", 2)
    monkeypatch.setattr(annotator, "_REMEMBERED_CHARACTERS", 50)
    source = write_texts(tmp_path / "in.jsonl", [*TEXTS * 2, None, *TEXTS * 2])
    whole, output = tmp_path / f"whole.{suffix}", tmp_path / f"out.{suffix}"
    assert invoke(raw_text_model, source, whole).exit_code == 3
    output.write_text("earlier")
    append, frames = Journal.append, []

    def until_full(journal, frame):
        frames.append(frame)
        append(journal, frame)
        if len(frames) == 6:
            os.truncate(journal.path, journal.path.stat().st_size - 9)
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Journal, "append", until_full)
    command = "relvote", "extract", raw_text_model, source, output
    assert "No space left" in fail(*command) and output.read_text() == "earlier"
    assert "another model" in fail(*command, "--resume", "--threshold", 0.9)
    other = write_texts(tmp_path / "other.jsonl", TEXTS[::-1] * 4)
    assert "not the one" in fail(*command[:3], other, output, "--resume")
    assert invoke(*command[2:], "--resume").exit_code == 3
    assert len(frames) == 9 and output.read_bytes() == whole.read_bytes()
    assert not [*tmp_path.glob("*.partial")]


def test_a_run_resumes_only_with_the_same_pipeline(raw_text_model, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    paths = write_texts(tmp_path / "in.jsonl", TEXTS), tmp_path / "out.csv"
    with monkeypatch.context() as patch:
        patch.setattr(Output, "replacing", interrupt)
        assert invoke(raw_text_model, *paths).exit_code != 0
    moved = shutil.copytree(raw_text_model, tmp_path / "moved")
    for part, old, new in [
        ("entity_ruler/patterns.jsonl", b"Ada", b"Eva"),
        ("sentencizer.json", b"!", b";"),
        ("tokenizer", b"Mrs.", b"Mme."),
    ]:
        content = (moved / part).read_bytes()
        (moved / part).write_bytes(content.replace(old, new))
        assert "had another model" in fail("relvote", "extract", moved, *paths, "--resume")
        (moved / part).write_bytes(content)
    (moved / "notes.txt").write_text("These are no part of it.")
    assert "2 relations" in run("relvote", "extract", moved, *paths, "--resume")


def test_an_output_is_never_where_it_would_be_read(raw_text_model, tmp_path, monkeypatch):
    exports.write(tmp_path, {"in/a.txt": TEXTS[0], "in.jsonl": "", "o.csv.partial": TEXTS[0]})
    (tmp_path / "link").symlink_to(tmp_path / "in")
    (tmp_path / "in/out.csv").symlink_to(tmp_path / "elsewhere.csv")
    monkeypatch.chdir(tmp_path)
    before, command = sorted(tmp_path.rglob("*")), ("relvote", "extract", raw_text_model)
    for output in ("in/out.jsonl", "in/new/out.csv", "link/out.jsonl", "in/out.csv"):
        assert "within the input" in fail(*command, "in", output)
    assert "within the input" in fail(*command, "link", "in/brat", "--format", "brat")
    assert "different files" in fail(*command, "o.csv.partial", "o.csv", "--input-format", "text")
    assert sorted(tmp_path.rglob("*")) == before
    with (tmp_path / "in.jsonl").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert Input(STDIN).holds(tmp_path / "in.jsonl")
        assert not Input(STDIN).holds(tmp_path / "out.jsonl")


def test_fields_and_encoding_steer_the_command(raw_text_model, tmp_path):
    table = f"Nr;Body;Text\nné;{TEXTS[0]};\n".encode("cp1252")
    exports.write(tmp_path, {"in.csv": table, "in.txt": table})
    output = tmp_path / "out.jsonl"
    command = "relvote", "extract", raw_text_model, tmp_path / "in.csv", output
    assert "--encoding" in fail(*command)
    assert "every 'text' is empty" in run(*command, "--encoding", "cp1252")
    assert "empty" not in run(*command, "--encoding", "cp1252", "--fields", "text=body,id=nr")
    assert read(output) == {"né": FOUND[0]}
    assert "Keep one" in fail(*command, "--fields", "text=body", "--text-column", "other")
    assert "text, id, spans" in fail(*command, "--fields", "label=body")
    plain = *command[:3], tmp_path / "in.txt", output, "--fields", "text=body"
    assert "--input-format csv" in fail(*plain)


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names of any bytes")
def test_a_file_name_that_is_not_unicode_is_escaped(raw_text_model, tmp_path):
    exports.write(tmp_path, {"in/caf\udce9.txt": TEXTS[0], "in/th\udce9.jsonl": "{cut"})
    result = invoke(raw_text_model, tmp_path / "in", tmp_path / "out.jsonl")
    assert result.exit_code == 3 and "th\\udce9.jsonl, line 1" in result.output
    assert read(tmp_path / "out.jsonl") == {"caf\\xe9.txt": FOUND[0]}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_run_in_two_processes_resumes(raw_text_model, tmp_path):
    content = "".join(f"{text} {n}\n" for n in range(3500) for text in TEXTS).encode()
    output, journal = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial"
    arguments = [raw_text_model, "-", output, "--n-process", "2"]
    command = [sys.executable, "-m", "spacy", "relvote", "extract", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(content)
        process.stdin.flush()
        deadline = time.monotonic() + 300
        while not journal.exists() or journal.stat().st_size < 1000:
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        assert "Another run" in invoke(*arguments, input=content).output
        process.send_signal(signal.SIGKILL)
        # The workers share this pipe, so it closes only when they have ended too.
        process.stderr.read()
    assert not output.exists()
    assert invoke(*arguments, "--resume", input=content).exit_code == 0
    assert [(each.id, exports.relations(each)) for each in read_records(output)] == [
        *enumerate(FOUND * 3500, start=1)
    ]


def test_new_words_do_not_stay_in_the_vocabulary(raw_text_model, monkeypatch):
    monkeypatch.setattr(annotator, "_REMEMBERED_CHARACTERS", 0)
    nlp = spacy.load(raw_text_model)
    annotate, sizes = annotator.Annotator(nlp, lambda docs, _: [*map(triples, docs)]), set()
    for batch in range(4):
        items = [Item("", {"text": f"{TEXTS[0]} w{batch}x{n}"}) for n in range(50)]
        assert annotate(items).encoded == [FOUND[0]] * 50
        sizes.add((sum(1 for _ in nlp.vocab), len(nlp.vocab.strings)))
    assert len(sizes) == 1
