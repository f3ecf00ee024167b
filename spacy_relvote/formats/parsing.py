"""Parsing a corpus into the bytes of a `.spacy` file, in several processes and little memory."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import DocBin
from tqdm import tqdm

from ..workers import map_in_order
from .docs import make_docs
from .record import Record
from .selection import Entry

# The parser's memory grows with the text in a batch.
_BATCH_CHARACTERS = 50_000
# A DocBin is a compressed msgpack map. These of its values are arrays with a row a token or a Doc.
_ARRAYS = ("tokens", "spaces", "lengths")


def parse_entries(entries: Sequence[Entry], nlp: Language, n_process: int) -> Iterator[bytes]:
    batches = [*_batches(entries)]
    parts = map_in_order(partial(_parse, nlp), batches, min(n_process, len(batches)))
    return join_doc_bins([*tqdm(parts, "Parsing", len(batches), leave=False, unit=" batches")])


def join_doc_bins(parts: Sequence[bytes]) -> Iterator[bytes]:
    """One DocBin of the parts' Docs. `DocBin.merge` would hold four copies of all their tokens."""
    whole: dict[str, Any] = {}
    sizes = dict.fromkeys(_ARRAYS, 0)
    strings: set[str] = set()
    for part in map(_unpack, parts or [DocBin(store_user_data=True).to_bytes()]):
        strings.update(part.pop("strings"))
        for name, value in part.items():
            if name in _ARRAYS:
                sizes[name] += len(value)
            elif name in ("version", "attrs"):
                whole[name] = value
            else:
                whole.setdefault(name, []).extend(value)
    whole["strings"] = sorted(strings)
    compressor = zlib.compressobj(3)
    # A small map starts with a byte that counts its keys, so more can follow by raising that.
    packed = srsly.msgpack_dumps(whole)
    yield compressor.compress(bytes([packed[0] + len(_ARRAYS)]) + packed[1:])
    for name in _ARRAYS:
        header = srsly.msgpack_dumps(name) + b"\xc6" + sizes[name].to_bytes(4, "big")
        yield compressor.compress(header)
        yield from (compressor.compress(_unpack(part)[name]) for part in parts)
    yield compressor.flush()


def _unpack(doc_bin: bytes) -> dict[str, Any]:
    return srsly.msgpack_loads(zlib.decompress(doc_bin))


def _batches(entries: Sequence[Entry]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry.line)
        if (size := size + len(entry.text)) >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parse(nlp: Language, lines: list[bytes]) -> bytes:
    docs = make_docs([*map(Record.model_validate_json, lines)], nlp)
    return DocBin(store_user_data=True, docs=docs).to_bytes()
