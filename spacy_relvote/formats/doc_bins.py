"""Joining DocBins in little memory. `DocBin.merge` would hold four copies of all their tokens.

A DocBin is a compressed msgpack map, most of whose values are lists or byte strings that grow with
each Doc. Those are spooled to disk, and then written out under headers that give the total sizes.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

import srsly
from spacy.tokens import Doc, DocBin

from ..errors import RelvoteError

# spaCy reads the whole file at once, and cannot read much more.
MAX_TOKENS = 20_000_000

_SHARED = ("version", "attrs")
# msgpack's marks for a byte string, a list and a map, each followed by its length in four bytes.
_BYTES, _LIST, _MAP = b"\xc6", b"\xdd", b"\xdf"


def to_doc_bin(docs: Iterable[Doc]) -> bytes:
    return DocBin(store_user_data=True, docs=docs).to_bytes()


def join_doc_bins(parts: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(3)
    yield from map(compressor.compress, _join(parts))
    yield compressor.flush()


def _pack_items(items: Sequence[object]) -> bytes:
    """A packed list less its header. Packing each item alone costs half a millisecond."""
    return srsly.msgpack_dumps(items)[1 if len(items) < 16 else 3 if len(items) < 2**16 else 5 :]


def _join(parts: Iterable[bytes]) -> Iterator[bytes]:
    with ExitStack() as stack:
        spools: dict[str, IO[bytes]] = defaultdict(lambda: stack.enter_context(TemporaryFile()))
        lengths: Counter[str] = Counter()
        for part in chain([to_doc_bin([])], parts):
            values = srsly.msgpack_loads(zlib.decompress(part))
            for name in values.keys() - _SHARED:
                value = values[name]
                lengths[name] += len(value)
                spools[name].write(value if isinstance(value, bytes) else _pack_items(value))
            if lengths["spaces"] > MAX_TOKENS:
                raise RelvoteError(
                    f"A .spacy file holds up to {MAX_TOKENS:,} tokens. Make several."
                )
        yield _MAP + len(values).to_bytes(4, "big")
        for name, value in values.items():
            yield srsly.msgpack_dumps(name)
            if name in _SHARED:
                yield srsly.msgpack_dumps(value)
                continue
            yield (_BYTES if isinstance(value, bytes) else _LIST) + lengths[name].to_bytes(4, "big")
            spools[name].seek(0)
            yield from iter(partial(spools[name].read, 2**20), b"")
