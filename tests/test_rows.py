"""The rows of CSV, TSV, JSON and Parquet files, however they were saved."""

import bz2
import csv
import gzip
import io
import json
import lzma
from compression import zstd
from pathlib import PurePath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relvote import RelvoteError
from spacy_relvote.formats import items, lines, sources
from spacy_relvote.formats.fields import Fields
from spacy_relvote.formats.rows import ROW_FORMATS, read_rows
from spacy_relvote.formats.settings import Settings, parse_fields
from spacy_relvote.formats.sources import Source

ROWS = [{"id": "a", "text": "Zoë left, and sang."}, {"id": "b", "text": "Bo stayed."}]
BODY = 'a,"Zoë left, and sang."\nb,Bo stayed.\n'
TABLE = "id,text\n" + BODY
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


def rows(content, name="a.csv", **options):
    content = content.encode() if isinstance(content, str) else content
    source = Source(PurePath(name), name, lambda: io.BytesIO(content), settings=Settings(**options))
    fields = Fields({"text": ["text"], "id": ["id"]}, source.settings.fields)
    return list(read_rows(source, ROW_FORMATS[source.suffix], fields))


def values(content, name="a.csv", **options):
    return [row.fault or row.values for row in rows(content, name, **options)]


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace("\n", "\r"),
        TABLE.encode("utf-16"),
        TABLE.encode("utf-8-sig"),
        " ID ,Text \n" + BODY,
        "sep=,\n" + TABLE,
        "Stories of May,\n,\n" + TABLE,
        "# Columns: text, and more\n# Made on Monday\n" + TABLE,
        "Key,Text\n" + TABLE,
        TABLE.replace("\nb", "\n\n  \n,\nid,text\nb") + ",\n,\n",
        'id, text\na, "Zoë left, and sang."\nb, Bo stayed.\n',
        "id;text\na;Zoë left, and sang.\nb;Bo stayed.\n",
        "id|text\na|Zoë left, and sang.\nb|Bo stayed.\n",
        '"id"\t"text"\n"a"\t"Zoë left, and sang."\n"b"\t"Bo stayed."\n',
        "id,text,note\n" + BODY,
        "id,text\n" + BODY.replace("\n", ",\n"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert values(content) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "".join(json.dumps(row, indent=1) for row in ROWS),
        JSONL.replace("\n", "", 1),
        JSONL.replace("\n", ",\n\n"),
        JSONL.replace('"text"', '"Text"'),
        f"```json\n// saved today\n{JSONL}```\n",
        "".join(f"{row}\n" for row in ROWS),
        json.dumps(ROWS[:1]) + "\n" + json.dumps(ROWS[1:]),
    ],
)
def test_json_reads_the_same_however_it_was_saved(content):
    assert values(content, "a.json") == ROWS


def test_an_array_is_read_in_pieces(monkeypatch):
    monkeypatch.setattr(items, "_BLOCK", 8)
    monkeypatch.setattr(lines, "MAX_RECORD_CHARACTERS", 70)
    assert values(json.dumps(ROWS * 20), "a.json") == ROWS * 20


@pytest.mark.parametrize(
    ("suffix", "codec"), {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}.items()
)
def test_a_compressed_file_is_read_or_called_damaged(suffix, codec):
    packed = codec.compress(TABLE.encode("utf-16"))
    assert values(packed, f"A.CSV.{suffix}") == ROWS
    for damaged in (packed[:-9], b"plain text"):
        with pytest.raises(RelvoteError, match=f"a.csv.{suffix} is not a whole"):
            values(damaged, f"a.csv.{suffix}")


def test_what_is_too_large_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(lines, "MAX_RECORD_CHARACTERS", 100)
    long, *rest = values(json.dumps({"text": "a" * 350}) + "\n" + JSONL, "a.jsonl")
    assert "over 100 characters" in long and rest == ROWS
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 100)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a" * 101))
    with pytest.raises(RelvoteError, match="holds over"):
        Source.on_disk(tmp_path / "a.txt.gz").read_text()


def test_another_encoding_spoils_one_row_until_it_is_named():
    fault, good = values(TABLE.encode("cp1252"))
    assert "--encoding" in fault and good == ROWS[1]
    assert values(TABLE.encode("cp1252"), encoding="cp1252") == ROWS
    assert values(TABLE.encode("utf-8-sig"), encoding="cp1252") == ROWS
    with pytest.raises(RelvoteError, match="--encoding is 'base64'"):
        Settings(encoding="base64")


def test_quotes_in_tsv_are_text_unless_they_enclose_a_cell():
    texts = ['"So it began.', "Bo stayed.", 'So it ended."', '"No," said Zoë.', '"Yes"']
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [row["text"] for row in values(content, "a.tsv")] == texts
    saved = 'id\ttext\n1\t"Two\nlines"\n2\t"Say ""no"""\n'
    assert [row["text"] for row in values(saved, "a.tsv")] == ["Two\nlines", 'Say "no"']


def test_a_spoilt_row_has_its_line_and_takes_no_other_with_it():
    found = rows('id,text,by\n1,"Left open,x\n2,Fine,x\n3,Too, many,\n4,"Two\nlines",x\n5,Last,x')
    assert [(row.place, bool(row.fault)) for row in found] == [
        (f"a.csv, line {line}", line in (2, 4)) for line in (2, 3, 4, 5, 7)
    ]


def test_a_single_column_keeps_its_commas():
    assert values('text\nOne, two\n"Three, four"\n') == [
        {"text": "One, two"},
        {"text": "Three, four"},
    ]


def test_fields_name_or_number_the_columns():
    assert values("key,Story Body\n" + BODY, fields=parse_fields(["TEXT=story_body,id=1"])) == ROWS
    assert values(BODY, fields={"id": "1", "text": "2"}) == ROWS
    with pytest.raises(RelvoteError, match=r"columns 2 and 3 .* --fields text=3"):
        values("id,text,text\na,b,c\n")
    assert values("id,text,text\na,b,c\n", fields={"text": "3"}) == [{"id": "a", "text": "c"}]
    with pytest.raises(RelvoteError, match=r"a.csv: .*\['key', 'body'\].*--fields text=NAME"):
        values("key,body\n" + BODY)
    with pytest.raises(RelvoteError, match=r"role 'txet'.*text, id"):
        values(TABLE, fields={"txet": "text"})
    with pytest.raises(RelvoteError, match="ROLE=NAME"):
        parse_fields(["text"])


@settings(max_examples=100, derandomize=True)
@given(
    st.lists(st.text('ab,;"\n 😀', min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_whatever_a_csv_writer_wrote_comes_back(texts, separator, quoting, is_text_first):
    written = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    names = ["text", "id"] if is_text_first else ["id", "text"]
    writer = csv.DictWriter(file := io.StringIO(), names, delimiter=separator, quoting=quoting)
    writer.writeheader()
    writer.writerows(written)
    assert values(file.getvalue()) == written
