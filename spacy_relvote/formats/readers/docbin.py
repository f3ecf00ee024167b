"""spaCy's DocBin, with our annotation or with the `doc._.rel` of the rel_component tutorial."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from pydantic import TypeAdapter
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotation.arguments import find_spans_key
from ...annotation.relations import is_annotated
from ...io.corpus_files import parse_docs
from ..docs import make_record
from ..draft import Draft, DraftRelation, try_reading
from ..sources import Source
from .jsonl import to_draft

HINT = "Set doc._.relations on the Docs, and save them with DocBin(store_user_data=True)."

_TUTORIAL_KEY: Any = ("._.", "rel", None, None)
# From the first tokens of two entities to a score for each label.
_TUTORIAL_SCORES = TypeAdapter(dict[tuple[int, int], dict[str, float]])
_N_DOCS_SAMPLED = 1000


def recognises(source: Source) -> bool:
    return source.suffix == ".spacy"


def read(source: Source) -> Iterator[tuple[str, Draft]]:
    content, vocab = source.read_bytes(), Vocab()
    sample = zip(range(_N_DOCS_SAMPLED), parse_docs(vocab, content, source.name), strict=False)
    spans_key = find_spans_key(doc for _, (_, doc) in sample)
    for place, doc in parse_docs(vocab, content, source.name):
        yield from try_reading(place, partial(_read_doc, doc, spans_key))


def _read_doc(doc: Doc, spans_key: str | None) -> Iterator[Draft]:
    if not is_annotated(doc) and _TUTORIAL_KEY not in doc.user_data:
        raise ValueError(f"it has no relation annotation. {HINT.rstrip('.')}")
    record = make_record(
        doc, spans_key if spans_key in doc.spans else None, tokens=True, facts=True
    )
    draft = to_draft(record, offsets="exact")
    if not is_annotated(doc):
        draft.links = _tutorial_links(doc)
    yield draft


def _tutorial_links(doc: Doc) -> list[DraftRelation]:
    numbers = {entity.start: number for number, entity in enumerate(doc.ents)}
    return [
        DraftRelation(numbers.get(head), numbers.get(tail), label)
        for (head, tail), scores in _TUTORIAL_SCORES.validate_python(
            doc.user_data[_TUTORIAL_KEY]
        ).items()
        for label, score in scores.items()
        if score >= 0.5
    ]
