"""Giving a corpus the tokens that the saved pipeline will find in raw text."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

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
        record = make_record(gold, spans_key if spans_key in gold.spans else None, tokens=True)
        record.tokens = None
        (own,) = annotate_texts(parser, [raw_text(record, parser)], ())
        if not np.array_equal(token_extents(own), token_extents(gold)):
            records[number] = record
    for batch in batch_by_size(records, lambda n: len(records[n].text), _BATCH_CHARACTERS):
        for number, doc in zip(batch, make_docs([records[n] for n in batch], parser), strict=True):
            _copy_groups(golds[number], doc, golds[number].spans)
            doc.tensor = doc.tensor[:0]
            docs[number] = doc
    return docs


def from_strings(golds: Sequence[Doc], nlp: Language) -> list[Doc]:
    """What the pipeline makes of the text of each gold Doc. Name tags are copied."""
    docs = []
    for batch in batch_by_size(golds, lambda doc: len(doc.text), _BATCH_CHARACTERS):
        found = annotate_texts(nlp, [RawText(gold.text) for gold in batch], nlp.pipe_names)
        for gold, doc in zip(batch, found, strict=True):
            _copy_groups(gold, doc, {NAMES_KEY} & {*gold.spans})
            copy_stamp(gold, doc)
            doc.tensor = doc.tensor[:0]
            docs.append(doc)
    return docs


def _copy_groups(source: Doc, target: Doc, keys: Iterable[str]) -> None:
    for key in keys:
        target.spans[key] = [move_span(span, target) for span in source.spans[key] if len(span)]
