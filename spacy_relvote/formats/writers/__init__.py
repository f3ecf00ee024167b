"""One writer for each output of `extract`.

`encode` makes a chunk of bytes from a batch of Docs, in any process. `write` makes the output
from all of the chunks, one at a time, and replaces an earlier output only once it is whole.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from ...errors import RelvoteError
from ...io.outputs import write_chunks
from ..doc_bins import MAX_TOKENS, join_doc_bins, to_doc_bin
from ..docs import make_record
from . import brat, graph, labelstudio, prodigy
from .output import Output
from .tables import FACTS, RELATIONS, Table


class Writer(NamedTuple):
    encode: Callable[[Sequence[Doc], str | None], bytes]
    write: Callable[[Iterable[bytes], Output], None]
    # The most tokens, relations or facts, for a format that is only of use whole.
    limit: tuple[str, int] | None = None


def _encode_records(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return b"".join(make_record(doc, spans_key, facts=True).to_line() for doc in docs)


def _encode_docs(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return to_doc_bin(docs)


def _one_file(
    assemble: Callable[[Iterable[bytes], Path], None],
) -> Callable[[Iterable[bytes], Output], None]:
    def write(chunks: Iterable[bytes], output: Output) -> None:
        with output.replacing() as path:
            assemble(chunks, path)

    return write


def _assemble_docs(chunks: Iterable[bytes], path: Path) -> None:
    write_chunks(join_doc_bins(chunks), path)


def _table_writers(table: Table) -> dict[str, Writer]:
    return {
        "csv": Writer(table.encode, _one_file(table.write_csv)),
        "parquet": Writer(table.encode, _one_file(table.write_parquet)),
    }


_MOST_EDGES = 1_000_000
WRITERS = {
    "jsonl": Writer(_encode_records, _one_file(write_chunks)),
    **_table_writers(RELATIONS),
    "docbin": Writer(_encode_docs, _one_file(_assemble_docs), ("tokens", MAX_TOKENS)),
    "graphml": Writer(graph.encode_relations, _one_file(graph.write), ("relations", _MOST_EDGES)),
    "brat": Writer(_encode_records, brat.write),
    "labelstudio": Writer(labelstudio.encode, labelstudio.write),
    "prodigy": Writer(prodigy.encode, prodigy.write),
}
FACT_WRITERS = {
    "jsonl": Writer(FACTS.encode_lines, _one_file(write_chunks)),
    **_table_writers(FACTS),
    "docbin": WRITERS["docbin"],
    "graphml": Writer(graph.encode_facts, _one_file(graph.write), ("facts", _MOST_EDGES)),
}
_SUFFIXES = {".spacy": "docbin"} | {f".{n}": n for n in ("jsonl", "csv", "parquet", "graphml")}


def choose_format(path: Path, format: str | None, *, facts: bool = False) -> str:
    name = format or _SUFFIXES.get(path.suffix.lower())
    if name not in WRITERS:
        raise RelvoteError(
            f"Cannot write {path}{f' as {format}' if format else ''}. End its name in one of "
            f"{', '.join(_SUFFIXES)}, or give --format one of {', '.join(WRITERS)}."
        )
    if facts and name not in FACT_WRITERS:
        raise RelvoteError(
            f"The format {name} has no place for facts. Leave out --facts, or write one of "
            f"{', '.join(FACT_WRITERS)}."
        )
    return name
