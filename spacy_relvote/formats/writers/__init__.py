"""One writer for each output of `extract`.

`encode` makes a chunk of bytes from a batch of Docs, in any process. `assemble` makes the output
from all of the chunks, one at a time.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from ...errors import RelvoteError
from ...io.outputs import write_chunks
from ..doc_bins import MAX_TOKENS, join_doc_bins, to_doc_bin
from ..docs import make_record
from . import brat, tables, tasks


class Writer(NamedTuple):
    encode: Callable[[Sequence[Doc], str | None], bytes]
    assemble: Callable[[Iterable[bytes], Path], None]
    # The most tokens or relations, for a format that is only of use whole.
    limit: tuple[str, int] | None = None


def _encode_records(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return b"".join(make_record(doc, spans_key).to_line() for doc in docs)


def _encode_docs(docs: Sequence[Doc], spans_key: str | None) -> bytes:
    return to_doc_bin(docs)


def _assemble_docs(chunks: Iterable[bytes], path: Path) -> None:
    write_chunks(join_doc_bins(chunks), path)


WRITERS = {
    "jsonl": Writer(_encode_records, write_chunks),
    "csv": Writer(tables.encode_rows, tables.write_csv),
    "parquet": Writer(tables.encode_rows, tables.write_parquet),
    "docbin": Writer(_encode_docs, _assemble_docs, ("tokens", MAX_TOKENS)),
    "graphml": Writer(tables.encode_rows, tables.write_graph, ("relations", 1_000_000)),
    "brat": Writer(_encode_records, brat.write_folder),
    "labelstudio": Writer(tasks.encode_label_studio, tasks.write_array),
    "prodigy": Writer(tasks.encode_prodigy, write_chunks),
}
_SUFFIXES = {".spacy": "docbin"} | {f".{n}": n for n in ("jsonl", "csv", "parquet", "graphml")}


def choose_format(path: Path, format: str | None) -> str:
    name = format or _SUFFIXES.get(path.suffix.lower())
    if name not in WRITERS:
        raise RelvoteError(
            f"Cannot write {path}{f' as {format}' if format else ''}. End its name in one of "
            f"{', '.join(_SUFFIXES)}, or give --format one of {', '.join(WRITERS)}."
        )
    return name
