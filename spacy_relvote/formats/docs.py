"""From records to parsed, annotated Docs, and back."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotation.arguments import extent_and_type, get_arguments, has_arguments, set_arguments
from ..annotation.limits import check_limit
from ..annotation.relations import (
    NO_RELATION,
    Relation,
    get_head,
    get_relations,
    get_unjudged,
    set_head,
    set_relations,
    set_unjudged,
)
from ..io.provenance import fingerprint, get_stamp, pipeline_name, set_stamp
from ..text.blocks import annotate_texts
from ..text.tokenization import RawText, trim
from .record import UNTYPED, Record, SpanRecord

# Here a corpus's words are not those that the saved pipeline's tokenizer will find.
_UNSPACED_LANGUAGES = ("zh", "ja", "th", "bo")


def make_docs(records: Sequence[Record], nlp: Language) -> Iterator[Doc]:
    """Parse a batch of records, keeping their tokens and sentences, and annotate them."""
    base, vectors = pipeline_name(nlp), fingerprint(nlp.vocab)
    raws = [raw_text(record, nlp) for record in records]
    if nlp.lang in _UNSPACED_LANGUAGES:
        raws = [raw._replace(tokens=None) for raw in raws]
    for record, doc in zip(records, annotate_texts(nlp, raws, nlp.pipe_names), strict=True):
        # A transformer in the base leaves its activations here.
        doc.user_data.clear()
        _annotate(doc, record)
        set_stamp(doc, base=base, vectors=vectors, id=record.id, meta=record.meta)
        yield doc


def make_record(doc: Doc, spans_key: str | None, *, tokens: bool = False) -> Record:
    """The reverse of `make_docs`. With `tokens`, the Doc's tokens and sentences are kept."""
    relations, unjudged, stamp = get_relations(doc), get_unjudged(doc), get_stamp(doc)
    arguments = get_arguments(doc, spans_key) if has_arguments(doc, spans_key) else ()
    numbers: dict[tuple[int, int, int], int] = {}
    spans: list[dict[str, Any]] = []

    def number(span: Span) -> int:
        if (key := extent_and_type(span)) not in numbers:
            numbers[key] = len(spans)
            spans.append(_span_fields(span))
        return numbers[key]

    for span in arguments:
        number(span)
    fields: dict[str, Any] = {"id": stamp.get("id"), "meta": stamp.get("meta"), "text": doc.text}
    fields["relations"] = [
        {**vars(each), "head": number(each.head), "tail": number(each.tail)}
        | ({} if each.votes else {"score": None, "votes": None})
        for each in relations
    ]
    if unjudged.pairs or unjudged.labels:
        pairs = [(number(first), number(second)) for first, second in unjudged.pairs]
        fields["unjudged"] = {"pairs": pairs, "labels": sorted(unjudged.labels)}
    if tokens:
        fields["tokens"] = [(token.idx, token.idx + len(token)) for token in doc]
        if doc.has_annotation("SENT_START") and len(doc):
            fields["sentences"] = [(each.start_char, each.end_char) for each in doc.sents]
    return Record.model_validate({**fields, "spans": spans})


def _span_fields(span: Span) -> dict[str, Any]:
    head = get_head(span)
    return {
        "start": span.start_char,
        "end": span.end_char,
        "label": span.label_ or UNTYPED,
        "head": None if head is None else (head.idx, head.idx + len(head)),
        "id": span.id_ or None,
        "kb_id": span.kb_id_ or None,
    }


def raw_text(record: Record, nlp: Language) -> RawText:
    check_limit(len(record.text), nlp.max_length, "characters", record.text)
    spans = [(span.start, span.end) for span in record.spans]
    return RawText(record.text, record.tokens, record.sentences, spans)


def add_spans(doc: Doc, record: Record, spans_key: str | None = None) -> list[Span]:
    """Make the record's spans the Doc's arguments, and return them in the record's order."""
    # A span that is listed twice is one argument.
    distinct: dict[tuple[int, int, str], Span] = {}
    spans = []
    for each in record.spans:
        span = _make_span(doc, record.text, each)
        spans.append(distinct.setdefault((span.start, span.end, each.label), span))
    set_arguments(doc, list(distinct.values()))
    if spans_key is not None:
        doc.spans[spans_key] = list(distinct.values())
    return spans


def _annotate(doc: Doc, record: Record) -> None:
    spans = add_spans(doc, record)
    relations = [
        Relation(
            head=spans[each.head],
            tail=spans[each.tail],
            label=each.label,
            symmetric=each.symmetric,
            id=None if each.id is None else str(each.id),
        )
        for each in record.relations
        if each.label != NO_RELATION
    ]
    set_relations(doc, relations)
    if record.unjudged:
        pairs = [(spans[first], spans[second]) for first, second in record.unjudged.pairs]
        set_unjudged(doc, pairs=pairs, labels=record.unjudged.labels)


def _make_span(doc: Doc, text: str, record: SpanRecord) -> Span:
    span = doc.char_span(
        *trim(text, (record.start, record.end)),
        label=record.label,
        kb_id=record.kb_id or "",
        span_id="" if record.id is None else str(record.id),
    )
    assert span is not None, "tokenize cuts the tokens at every span's edges"
    if record.head is not None:
        _, end = trim(text, record.head)
        set_head(span, [token for token in span if token.idx < end][-1])
    return span
