"""A row for each relation or fact, and the outputs made of rows: CSV, Parquet and JSONL."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc
from spacy.util import minibatch
lazy import pyarrow
lazy from pyarrow.parquet import ParquetWriter

from ...annotation.facts import Fact, get_facts
from ...annotation.relations import Relation, get_relations
from ...annotation.sentences import Sentences
from ...io.provenance import get_stamp
from .output import to_lines

Row = Sequence[Any]

# A "sentence" that is really a table would otherwise be repeated whole in each of its rows.
_CONTEXT_TOKENS = 200
_ROWS_PER_GROUP = 10_000
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Table[Item]:
    """`columns` have their types in Arrow. `describe` gives the cells after the document's id."""

    columns: dict[str, str]
    find: Callable[[Doc], Sequence[Item]]
    describe: Callable[[Item, Sentences], Row]

    def rows(self, docs: Iterable[Doc], spans_key: str | None = None) -> list[Row]:
        rows = list[Row]()
        for doc in docs:
            if items := self.find(doc):
                id, sentences = str(get_stamp(doc)["id"]), Sentences(doc)
                rows += [(id, *self.describe(item, sentences)) for item in items]
        return rows

    def encode(self, docs: Sequence[Doc], spans_key: str | None) -> bytes:
        return srsly.msgpack_dumps(self.rows(docs))

    def encode_lines(self, docs: Sequence[Doc], spans_key: str | None) -> bytes:
        return to_lines(map(self.to_dict, self.rows(docs)))

    def to_dict(self, row: Row) -> dict[str, Any]:
        return dict(zip(self.columns, row, strict=True))

    def arrow_schema(self) -> pyarrow.Schema:
        return pyarrow.schema(self.columns.items())

    def to_arrow(self, rows: Sequence[Row]) -> pyarrow.RecordBatch:
        columns = [[row[number] for row in rows] for number in range(len(self.columns))]
        return pyarrow.record_batch(columns, schema=self.arrow_schema())

    def write_csv(self, chunks: Iterable[bytes], path: Path) -> None:
        with path.open("w", newline="") as file:
            rows = ([_as_text(cell) for cell in row] for row in decode(chunks))
            csv.writer(file).writerows(chain([[*self.columns]], rows))

    def write_parquet(self, chunks: Iterable[bytes], path: Path) -> None:
        with ParquetWriter(path, self.arrow_schema()) as writer:
            for rows in minibatch(decode(chunks), _ROWS_PER_GROUP):
                writer.write_batch(self.to_arrow(rows))


def decode(chunks: Iterable[bytes]) -> Iterator[Any]:
    return chain.from_iterable(map(srsly.msgpack_loads, chunks))


def _columns(of_end: dict[str, str], **more: str) -> dict[str, str]:
    ends = {f"{end}_{name}": kind for end in ("head", "tail") for name, kind in of_end.items()}
    shared = {"label": "string", "score": "float64"}
    return {"id": "string", **ends, **shared, **more, "sentence": "string"}


def _describe_relation(relation: Relation, sentences: Sentences) -> Row:
    head, tail = (
        (s.start_char, s.end_char, s.text, s.label_) for s in (relation.head, relation.tail)
    )
    return *head, *tail, relation.label, relation.score, _quote(relation, sentences)


def _describe_fact(fact: Fact, sentences: Sentences) -> Row:
    head, tail = ((each.name, each.label, each.kb_id) for each in (fact.head, fact.tail))
    sentence = _quote(fact.evidence[0], sentences) if fact.evidence else None
    return *head, *tail, fact.label, fact.score, len(fact.evidence), sentence


def _quote(relation: Relation, sentences: Sentences) -> str:
    around = sentences.around([relation.head, relation.tail], _CONTEXT_TOKENS)
    opening, closing = ("" if sentences.has_edge(i) else "…" for i in (around.start, around.end))
    return opening + around.text.strip() + closing


def _as_text(cell: object) -> object:
    """A spreadsheet reads a cell that starts with an apostrophe as text, and not as a formula."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.startswith(_FORMULA) or cell.lstrip().startswith(_FORMULA)
    return "'" * is_formula + cell.replace("\0", "\ufffd")


RELATIONS = Table(
    _columns({"start": "int64", "end": "int64", "text": "string", "type": "string"}),
    get_relations,
    _describe_relation,
)
FACTS = Table(
    _columns({"name": "string", "type": "string", "kb_id": "string"}, n_mentions="int64"),
    get_facts,
    _describe_fact,
)
