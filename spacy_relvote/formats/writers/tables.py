"""A row for each relation, and the outputs made of rows: CSV, Parquet and a graph."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc
from spacy.util import minibatch
lazy import networkx
lazy import pyarrow
lazy from pyarrow.parquet import ParquetWriter

from ...annotation.relations import get_relations
from ...annotation.sentences import Sentences
from ...io.provenance import get_stamp
from .output import fit_for_xml

_SPAN = {"start": "int64", "end": "int64", "text": "string", "type": "string"}
# The columns, with their types in Arrow.
COLUMNS = {
    "id": "string",
    **{f"{end}_{name}": kind for end in ("head", "tail") for name, kind in _SPAN.items()},
    "label": "string",
    "score": "float64",
    "sentence": "string",
}
Row = Sequence[Any]

# A "sentence" that is really a table would otherwise be repeated whole in each of its rows.
_CONTEXT_TOKENS = 200
_ROWS_PER_GROUP = 10_000
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def make_rows(docs: Iterable[Doc]) -> Iterator[Row]:
    for doc in docs:
        if relations := get_relations(doc):
            id, sentences = str(get_stamp(doc)["id"]), Sentences(doc)
            for each in relations:
                ends = [
                    (s.start_char, s.end_char, s.text, s.label_) for s in (each.head, each.tail)
                ]
                around = sentences.around([each.head, each.tail], _CONTEXT_TOKENS)
                opening, closing = (
                    "" if sentences.has_edge(i) else "…" for i in (around.start, around.end)
                )
                sentence = opening + around.text.strip() + closing
                yield id, *ends[0], *ends[1], each.label, each.score, sentence


def encode_rows(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return srsly.msgpack_dumps([*make_rows(docs)])


def arrow_schema() -> pyarrow.Schema:
    return pyarrow.schema(COLUMNS.items())


def to_arrow(rows: Sequence[Row]) -> pyarrow.RecordBatch:
    columns = [[row[number] for row in rows] for number in range(len(COLUMNS))]
    return pyarrow.record_batch(columns, schema=arrow_schema())


def write_csv(chunks: Iterable[bytes], path: Path) -> None:
    with path.open("w", newline="") as file:
        rows = ([_as_text(cell) for cell in row] for row in _decode(chunks))
        csv.writer(file).writerows(chain([[*COLUMNS]], rows))


def write_parquet(chunks: Iterable[bytes], path: Path) -> None:
    with ParquetWriter(path, arrow_schema()) as writer:
        for rows in minibatch(_decode(chunks), _ROWS_PER_GROUP):
            writer.write_batch(to_arrow(rows))


def write_graph(chunks: Iterable[bytes], path: Path) -> None:
    """A node for each text and type, and an edge for each relation."""
    graph, nodes = networkx.MultiDiGraph(), dict[tuple[str, str], int]()
    for number, row in enumerate(_decode(chunks)):
        cells = (fit_for_xml(c) if isinstance(c, str) else c for c in row)
        edge = dict(zip(COLUMNS, cells, strict=True))
        ends = []
        for end in ("head", "tail"):
            text, kind = edge.pop(f"{end}_text"), edge.pop(f"{end}_type")
            ends.append(nodes.setdefault((text, kind), len(nodes)))
            graph.add_node(ends[-1], label=text, type=kind)
        # In GraphML, "id" is the edge's own.
        graph.add_edge(*ends, key=number, document=edge.pop("id"), **edge)
    writer = networkx.GraphMLWriter(graph)
    # Neo4j takes a node's labels, parted by colons, and an edge's type from these attributes.
    for element, (_, kind) in zip(writer.xml.iter("node"), nodes, strict=True):
        element.set("labels", ":" + kind.replace(":", "_"))
    for element, (*_, label) in zip(
        writer.xml.iter("edge"), graph.edges(data="label"), strict=True
    ):
        element.set("label", label)
    with path.open("wb") as file:
        writer.dump(file)


def _decode(chunks: Iterable[bytes]) -> Iterator[Row]:
    return chain.from_iterable(map(srsly.msgpack_loads, chunks))


def _as_text(cell: object) -> object:
    """A spreadsheet reads a cell that starts with an apostrophe as text, and not as a formula."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.startswith(_FORMULA) or cell.lstrip().startswith(_FORMULA)
    return "'" * is_formula + cell.replace("\0", "\ufffd")
