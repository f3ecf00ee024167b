"""Reading the Docs of `.spacy` files."""

import random
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..arrays.batching import batch_by_size
from ..errors import RelvoteError

# Files are mixed with each other until they have so many tokens, at about 100 bytes each.
_MIXED_TOKENS = 5_000_000


def corpus_files(path: Path) -> list[Path]:
    return sorted(path.rglob("*.spacy")) if path.is_dir() else [path]


def read_docs(vocab: Vocab, path: Path) -> Iterator[tuple[str, Doc]]:
    """Each Doc of a file or folder, after the words that name it in a message."""
    for file in corpus_files(path):
        try:
            content = file.read_bytes()
        except OSError as error:
            raise RelvoteError(f"Cannot read {file}: {error.strerror}.") from error
        yield from parse_docs(vocab, content, str(file))


def parse_docs(vocab: Vocab, content: bytes, name: str) -> Iterator[tuple[str, Doc]]:
    try:
        docs = DocBin().from_bytes(content).get_docs(vocab)
        for number, doc in enumerate(docs, start=1):
            yield f"Document {number} of {name}", doc
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise RelvoteError(
            f"{name} is not a whole .spacy corpus. Make one with 'spacy relvote convert'."
        ) from error


def read_shuffled(vocab: Vocab, path: Path) -> Iterator[Doc]:
    """The Docs of a corpus that `read_docs` accepts, in random order. They wait packed."""
    files = corpus_files(path)
    bins = (DocBin().from_disk(file) for file in random.sample(files, len(files)))
    for group in batch_by_size(bins, lambda each: sum(map(len, each.tokens)), _MIXED_TOKENS):
        turns = [*[_shuffle(vocab, each)] * len(each) for each in group]
        random.shuffle(turns)
        yield from map(next, turns)


def _shuffle(vocab: Vocab, doc_bin: DocBin) -> Iterator[Doc]:
    order = random.sample(range(len(doc_bin)), len(doc_bin))
    for name in ("tokens", "spaces", "flags", "cats", "span_groups", "user_data"):
        column = getattr(doc_bin, name)
        setattr(doc_bin, name, [column[number] for number in order])
    return doc_bin.get_docs(vocab)
