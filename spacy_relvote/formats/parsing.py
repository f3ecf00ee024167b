"""Parsing a corpus into the bytes of a `.spacy` file, in several processes and little memory."""

from collections.abc import Iterator
from functools import partial

from spacy.language import Language
from tqdm import tqdm

from ..arrays.batching import batch_by_size
from ..io.workers import map_in_order
from .doc_bins import join_doc_bins, to_doc_bin
from .docs import make_docs
from .record import Record
from .selection import Entries

# The parser's memory grows with the text in a batch.
_BATCH_CHARACTERS = 50_000


def parse_entries(entries: Entries, nlp: Language, n_process: int) -> Iterator[bytes]:
    sized = batch_by_size(entries, lambda entry: len(entry.text), _BATCH_CHARACTERS)
    batches = [[entry.line for entry in batch] for batch in sized]
    parts = map_in_order(partial(_parse, nlp), batches, min(n_process, len(batches)))
    yield from join_doc_bins(tqdm(parts, "Parsing", len(batches), leave=False, unit=" batches"))


def _parse(nlp: Language, lines: list[bytes]) -> bytes:
    docs = make_docs([*map(Record.model_validate_json, lines)], nlp)
    return to_doc_bin(docs)
