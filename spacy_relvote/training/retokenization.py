"""Giving a corpus the tokens that the saved pipeline will find in raw text."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotation.arguments import NAMES_KEY, move_span
from ..arrays.batching import batch_by_size
from ..formats.docs import make_docs, make_record, raw_text
from ..io.provenance import copy_stamp
from ..text.blocks import annotate_texts
from ..text.tokenization import RawText, token_extents

_BATCH_CHARACTERS = 50_000


def retokenize(golds: Sequence[Doc], parser: Language, spans_key: str | None) -> list[Doc]:
    """The gold Docs. Those whose tokens are not the parser's are made again, and parsed."""
    docs = list(golds)
    records = {}
    for number, gold in enumerate(golds):
        key = spans_key if spans_key in gold.spans else None
        record = make_record(gold, key, tokens=True, facts=True)
        record.tokens = None
        (own,) = annotate_texts(parser, [raw_text(record, parser)], ())
        if not np.array_equal(token_extents(own), token_extents(gold)):
            records[number] = record
    for batch in batch_by_size(records, lambda n: len(records[n].text), _BATCH_CHARACTERS):
        for number, doc in zip(batch, make_docs([records[n] for n in batch], parser), strict=True):
            _copy_groups(golds[number], doc, golds[number].spans)
            doc.tensor = doc.tensor[:0].copy()
            docs[number] = doc
    return docs


def from_strings(
    golds: Sequence[Doc],
    nlp: Language,
    names: Collection[str],
    spans: Sequence[Sequence[Span]] | None = None,
) -> list[Doc]:
    """What the components make of the text of each gold Doc, with tokens cut at any `spans`."""
    extents = [[(s.start_char, s.end_char) for s in own] for own in spans or [()] * len(golds)]
    raws = (RawText(gold.text, spans=own) for gold, own in zip(golds, extents, strict=True))
    batches = batch_by_size(raws, lambda raw: len(raw.text), _BATCH_CHARACTERS)
    found = (doc for batch in batches for doc in annotate_texts(nlp, batch, names))
    docs = []
    for gold, doc in zip(golds, found, strict=True):
        _copy_groups(gold, doc, {NAMES_KEY} & {*gold.spans})
        copy_stamp(gold, doc)
        doc.tensor = doc.tensor[:0].copy()
        docs.append(doc)
    return docs


def _copy_groups(source: Doc, target: Doc, keys: Iterable[str]) -> None:
    for key in keys:
        target.spans[key] = [move_span(span, target) for span in source.spans[key] if len(span)]
