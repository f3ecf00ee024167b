"""`extract` reads the same documents from a file, however it was saved."""

import gzip
import io
import json
import lzma
import sys

import pyarrow
import pytest
import spacy
from pyarrow import parquet
from spacy.tokens import DocBin

from spacy_relvote import RelvoteError
from spacy_relvote.extraction.inputs import STDIN, Input
from spacy_relvote.formats.settings import Settings

from . import exports

ROWS = [{"id": "k9", "text": "Zoë joined Acme, in Oslo."}, {"id": "k2", "text": "Bo left."}]
BODY = 'k9,"Zoë joined Acme, in Oslo."\r\nk2,Bo left.\r\n'
TABLE = f"id,text\r\n{BODY}"
SPANS = [{"start": 0, "end": 2, "label": "PERSON"}]


def read(path, **settings):
    """The fields of each document, or its fault."""
    source = Input(path, settings=Settings(**settings))
    return [item.fault or item.fields for item in source.read(source.find_files()[0])]


def save(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


SAVED = {
    "capitals.csv": f"ID,Text\r\n{BODY}",
    "space.csv": f"id, text \r\n{BODY}",
    "padded.csv": 'id, text, by\nk9,"Zoë joined Acme, in Oslo.", x\nk2, Bo left., y\n',
    "short.csv": 'id,text,note\nk9,"Zoë joined Acme, in Oslo."\nk2,Bo left.,x\n',
    "blank-line.csv": TABLE.replace("k2", "   \r\n,\r\nk2"),
    "hint.csv": f"sep=,\r\n{TABLE}",
    "title.csv": f"Staff news,\r\n{TABLE}",
    "comments.csv": f"# Saved on Monday\r\n# by Bo\r\n{TABLE}",
    "header-twice.csv": TABLE.replace("k2", "id,text\r\nk2"),
    "utf16.csv": TABLE.encode("utf-16"),
    "packed.CSV.xz": lzma.compress(TABLE.encode()),
    "array.json": json.dumps(ROWS, indent=2),
    "capitals.jsonl": exports.lines(*({"ID": r["id"], "Text": r["text"]} for r in ROWS)),
    "packed.jsonl.gz": gzip.compress(exports.lines(*ROWS).encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it(tmp_path, name):
    assert read(save(tmp_path, name, SAVED[name])) == ROWS


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.txt"])
def test_another_encoding_is_named(tmp_path, name):
    texts = {"a.csv": TABLE, "a.jsonl": json.dumps(ROWS[0], ensure_ascii=False)}
    path = save(tmp_path, name, texts.get(name, ROWS[0]["text"]).encode("cp1252"))
    assert "--encoding" in read(path)[0]
    assert read(path, encoding="cp1252")[0]["text"] == ROWS[0]["text"]


def test_quotation_marks_in_tsv_are_text(tmp_path):
    texts = ['"It is late, she said.', "Bo left.", 'So be it."', '"Yes," said Ada.']
    table = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [each["text"] for each in read(save(tmp_path, "a.tsv", table))] == texts


def test_two_columns_of_one_name_are_told_apart_by_number(tmp_path):
    path = save(tmp_path, "a.csv", "id,text,text\nk2,Bo left.,to do\n")
    with pytest.raises(RelvoteError, match=r"columns 2 and 3.*--fields"):
        read(path)
    assert read(path, fields={"text": "2"}) == ROWS[1:]


def test_another_programs_keys_are_left_alone(tmp_path):
    theirs = [
        *({"tokens": each} for each in (3, [], ["Bo", "left."], [101, 7], [{"text": "Bo"}])),
        *({"meta": "wire"}, {"sentences": ["Bo left."]}, {"spans": 2}, {"spans": ["Bo"]}),
    ]
    ours = ROWS[1] | {"tokens": [[0, 2], [3, 8]], "meta": {"a": 1}, "spans": SPANS}
    path = save(tmp_path, "a.jsonl", exports.lines(*(ROWS[1] | each for each in theirs), ours))
    assert read(path) == [*[ROWS[1]] * len(theirs), ours]


def test_a_table_has_spans_as_json_or_as_structs(tmp_path):
    cell = json.dumps(SPANS).replace('"', '""')
    path = save(tmp_path, "a.csv", f'id,text,ents\nk2,Bo left.,"{cell}"\nk2,Bo left.,\n')
    assert read(path, fields={"spans": "ents"}) == [ROWS[1] | {"spans": SPANS}, ROWS[1]]
    assert "'spans'" in read(save(tmp_path, "b.csv", "text,Spans\nBo left.,[{cut\n"))[0]
    rows = [{"ID": b"\x02\xfe", "Text": "Bo left.", "Spans": [SPANS[0] | {"kb_id": None}]}]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "c.parquet")
    assert read(tmp_path / "c.parquet") == [{"id": "02FE", "text": "Bo left.", "spans": SPANS}]


def test_a_folder_has_compressed_files_of_every_kind(tmp_path):
    docs = DocBin(docs=[spacy.blank("en")("Bo left.")]).to_bytes()
    for name, content in {"a.txt": b"Bo left.", "b.spacy": docs, "c.csv": TABLE.encode()}.items():
        save(tmp_path, f"{name}.gz", gzip.compress(content))
    save(tmp_path, "d.jsonl.gz", gzip.compress(b"{}")[:-4])
    *whole, cut = read(tmp_path)
    assert [each["id"] for each in whole] == ["a.txt.gz", "b.spacy.gz:1", "k9", "k2"]
    assert "not a whole .gz" in cut


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (json.dumps(ROWS, indent=1), ROWS),
        ("\n" + exports.lines(*ROWS), ROWS),
        ("[1] Bo left.\r\n", [{"id": 1, "text": "[1] Bo left."}]),
    ],
    ids=["array", "jsonl", "lines"],
)
def test_standard_input_is_json_or_lines(monkeypatch, content, expected, encoding):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode(encoding))))
    assert read(STDIN) == expected
