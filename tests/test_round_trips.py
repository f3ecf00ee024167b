"""What is written as native JSONL, as a `.spacy` corpus or as a table is read back the same."""

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relvote.formats.docs import make_docs
from spacy_relvote.formats.record import Record
from spacy_relvote.formats.writers import WRITERS
from spacy_relvote.formats.writers.output import Output

from .conversions import read_path

BLANK = spacy.blank("xx")
WORDS = ["Zoë", "Łódź", "北京", "😀", "👩‍🔬", "محمد", "=1", '"a"', "b,c", "it's", "Oslo"]
TYPES = ["PERSON", "Człowiek", "地点", "a b"]
LABELS = ["works_for", "位于", "часть: от", "🙂"]


@st.composite
def records(draw, id):
    """Spans nest and overlap, and a pair may have several labels."""
    words = [*draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=6)), f"n{id}"]
    starts = [sum(len(word) + 1 for word in words[:n]) for n in range(len(words) + 1)]
    extents = [(start, end - 1) for start in starts for end in starts if start < end]
    chosen = draw(st.lists(st.sampled_from(extents), min_size=2, max_size=4, unique=True))
    spans = [{"start": a, "end": b, "label": draw(st.sampled_from(TYPES))} for a, b in chosen]
    pairs = [(a, b) for a in range(len(spans)) for b in range(len(spans)) if a != b]
    links = st.tuples(st.sampled_from(pairs), st.sampled_from(LABELS))
    relations = [
        {"head": head, "tail": tail, "label": label}
        for (head, tail), label in draw(st.lists(links, min_size=1, max_size=5, unique=True))
    ]
    return Record(id=f"d{id}", text=" ".join(words), spans=spans, relations=relations)


def write(records, format, path):
    writer = WRITERS[format]
    writer.write([writer.encode(list(make_docs(records, BLANK)), None)], Output(path))


def describe(record, with_lone_spans):
    spans = [(each.start, each.end, each.label) for each in record.spans]
    relations = {(spans[each.head], each.label, spans[each.tail]) for each in record.relations}
    return record.id, record.text, relations, with_lone_spans and set(spans)


@pytest.mark.parametrize("format", ["jsonl", "docbin", "csv", "parquet"])
@settings(max_examples=20, derandomize=True, deadline=None)
@given(written=st.tuples(records(1), records(2)))
def test_records_come_back(tmp_path_factory, format, written):
    path = tmp_path_factory.mktemp(format) / f"a.{'spacy' if format == 'docbin' else format}"
    write(written, format, path)
    # A table has a row for each relation, and so no span without one.
    is_whole = format in ("jsonl", "docbin")
    found = [describe(each, is_whole) for each in read_path(path).records]
    assert found == [describe(each, is_whole) for each in written]


def test_a_tables_offsets_count_from_the_start_of_the_document(tmp_path):
    text = "It rained. Bo met Bo in Oslo."
    spans = [{"start": 18, "end": 20}, {"start": 24, "end": 28}]
    relations = [{"head": 0, "tail": 1, "label": "in"}]
    record = Record(
        id=1, text=text, spans=spans, relations=relations, sentences=[(0, 10), (11, 29)]
    )
    write([record], "csv", tmp_path / "a.csv")
    (found,) = read_path(tmp_path / "a.csv").records
    assert (found.text, [each.start for each in found.spans]) == (text[11:], [7, 13])
