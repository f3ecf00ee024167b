"""Reading the Docs of `.spacy` files."""

from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import RelvoteError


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
