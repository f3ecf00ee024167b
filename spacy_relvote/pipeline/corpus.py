"""Reading parsed `.spacy` corpora as examples whose arguments are given."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..arguments import get_arguments, has_arguments
from ..errors import RelvoteError, check_range
from ..provenance import describe, fingerprint, get_stamp
from ..relations import copy_without_relations, get_relations, is_annotated
from .factories import FACTORY
from .pipe import RelationVoter
from .predictions import Predictions
from .scorer import NOT_ANNOTATED

# The key in a predicted Doc's user data that tells the batcher its number of candidate pairs.
N_PAIRS = "relvote_pairs"

# `spacy train` makes several readers and calls each several times, which would cost as much as
# training a small committee. A pipeline keeps each corpus as its files were when last read.
_KEPT: WeakKeyDictionary[Language, dict[Path, tuple[object, list[Example]]]] = WeakKeyDictionary()


def build_corpus(path: Path | None, limit: int = 0) -> Callable[[Language], Iterator[Example]]:
    """Read a `.spacy` file or a folder of them; `limit` is a number of Docs, or 0 for all.

    The predicted Docs have the corpus's parse and arguments, and none of its relations.
    """
    if path is None:
        raise RelvoteError("A corpus has no path. Pass both --paths.train and --paths.dev.")
    check_range("limit", limit, 0)
    return partial(_read_once, path=Path(path), limit=limit)


def get_voter(nlp: Language) -> RelationVoter:
    """The pipeline's first `relation_voter`, under whichever name."""
    for _, component in nlp.components:
        if isinstance(component, RelationVoter):
            return component
    raise RelvoteError(f"The pipeline has no {FACTORY}, only {nlp.component_names}.")


def predict_parsed(nlp: Language, docs: Iterable[Doc]) -> list[Predictions]:
    """Run on parsed Docs the `relation_voter`, after only the components that it listens to."""
    voter = get_voter(nlp)
    for _, component in nlp.pipeline:
        if voter.name in getattr(component, "listening_components", ()):
            docs = component.pipe(docs)  # type: ignore[attr-defined]
    return [voter.predict(batch) for batch in minibatch(docs, 256)]


def read_examples(nlp: Language, *, path: Path, limit: int = 0) -> Iterator[Example]:
    finder = get_voter(nlp).finder
    for references in minibatch(_read_gold(nlp.vocab, path, limit), 256):
        docs = [_make_input(doc, finder.spans_key) for doc in references]
        candidates, _ = finder(docs, ["DEP"], None)
        counts = np.diff(candidates.doc_bounds()).tolist()
        for doc, reference, count in zip(docs, references, counts, strict=True):
            doc.user_data[N_PAIRS] = count
            yield Example(doc, reference)


def corpus_files(path: Path) -> list[Path]:
    return sorted(path.rglob("*.spacy")) if path.is_dir() else [path]


def read_docs(vocab: Vocab, path: Path) -> Iterator[tuple[str, Doc]]:
    """Each Doc of a file or folder, after the words that name it in a message."""
    for file in corpus_files(path):
        try:
            doc_bin = DocBin().from_disk(file)
        except OSError as error:
            raise RelvoteError(f"Cannot read {file}: {error.strerror}.") from error
        except ValueError as error:
            raise RelvoteError(
                f"{file} is not a whole .spacy corpus. Make one with 'spacy relvote convert'."
            ) from error
        for number, doc in enumerate(doc_bin.get_docs(vocab), start=1):
            yield f"Document {number} of {file}", doc


def _read_once(nlp: Language, *, path: Path, limit: int) -> Iterator[Example]:
    files = [(file, file.stat().st_mtime_ns) for file in corpus_files(path) if file.exists()]
    state, kept = (files, limit, get_voter(nlp).finder), _KEPT.setdefault(nlp, {})
    if path not in kept or kept[path][0] != state:
        kept[path] = state, list(read_examples(nlp, path=path, limit=limit))
    return iter(kept[path][1])


def _read_gold(vocab: Vocab, path: Path, limit: int) -> Iterator[Doc]:
    vectors = fingerprint(vocab)
    has_relation = False
    for place, doc in islice(read_docs(vocab, path), limit or None):
        if not is_annotated(doc):
            raise RelvoteError(f"{place} has no relation annotation. {NOT_ANNOTATED}")
        if (stamp := get_stamp(doc)) and stamp["vectors"] != vectors:
            raise RelvoteError(
                f"{path} was converted with {describe(stamp['base'], stamp['vectors'])}, and the "
                f"pipeline has {describe(None, vectors)}. Use one --base for both."
            )
        has_relation = has_relation or bool(get_relations(doc))
        yield doc
    if not has_relation:
        raise RelvoteError(f"{path} holds no relations. Convert data that has some.")


def _make_input(reference: Doc, spans_key: str | None) -> Doc:
    """The gold Doc less its relations, with its arguments where the pipe looks for them."""
    doc = copy_without_relations(reference)
    if not has_arguments(doc, None):
        doc.set_ents([])
    if spans_key is not None and spans_key not in doc.spans:
        doc.spans[spans_key] = get_arguments(doc, None)
    return doc
