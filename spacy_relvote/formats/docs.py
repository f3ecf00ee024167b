"""From records to parsed, annotated Docs, and back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotation.arguments import extent_and_type, get_arguments, has_arguments, set_arguments
from ..annotation.facts import (
    Entity,
    Fact,
    get_clusters,
    get_facts,
    has_facts,
    set_clusters,
    set_facts,
)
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


def make_record(
    doc: Doc, spans_key: str | None, *, tokens: bool = False, facts: bool = False
) -> Record:
    """The reverse of `make_docs`. The Doc's `tokens` and sentences, and `facts`, are optional."""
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
    own_facts = get_facts(doc) if facts and has_facts(doc) else None
    fields |= _fact_fields(get_clusters(doc), own_facts, fields["relations"], number)
    if unjudged.pairs or unjudged.labels:
        pairs = [(number(first), number(second)) for first, second in unjudged.pairs]
        fields["unjudged"] = {"pairs": pairs, "labels": sorted(unjudged.labels)}
    if tokens:
        fields["tokens"] = [(token.idx, token.idx + len(token)) for token in doc]
        if doc.has_annotation("SENT_START") and len(doc):
            fields["sentences"] = [(each.start_char, each.end_char) for each in doc.sents]
    return Record.model_validate({**fields, "spans": spans})


def _fact_fields(
    clusters: Sequence[Entity],
    facts: Sequence[Fact] | None,
    relations: Sequence[dict[str, Any]],
    number: Callable[[Span], int],
) -> dict[str, Any]:
    """A record's `entities` and `facts`. `number` gives a span's place in the record."""
    entities: dict[object, tuple[int, dict[str, Any]]] = {}

    def place(entity: Entity) -> int:
        mentions = [*map(number, entity.mentions)]
        fields = {**vars(entity), "mentions": mentions, "label": entity.label or UNTYPED}
        # The merger may have added mentions to an entity that the corpus gave.
        key = entity.kb_id or frozenset(mentions)
        found, known = entities.setdefault(key, (len(entities), fields))
        known["mentions"] = [*dict.fromkeys([*known["mentions"], *mentions])]
        return found

    for entity in clusters:
        place(entity)
    places = {
        (r["head"], r["tail"], r["label"]): n for n, r in enumerate(relations if facts else ())
    }
    records = []
    for fact in facts or ():
        keys = ((number(each.head), number(each.tail), each.label) for each in fact.evidence)
        evidence = [places[key] for key in keys if key in places]
        records.append(
            {**vars(fact), "head": place(fact.head), "tail": place(fact.tail)}
            | {"evidence": evidence or None, "score": fact.score if fact.evidence else None}
        )
    listed = [fields for _, fields in entities.values()]
    return {"entities": listed or None, "facts": None if facts is None else records}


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
    """Make the record's spans the Doc's arguments, and return them in the record's order.

    The Doc also gets the record's entities, as its clusters.
    """
    # A span that is listed twice is one argument.
    distinct: dict[tuple[int, int, str], Span] = {}
    spans = []
    for each in record.spans:
        span = _make_span(doc, record.text, each)
        spans.append(distinct.setdefault((span.start, span.end, each.label), span))
    set_arguments(doc, list(distinct.values()))
    if spans_key is not None:
        doc.spans[spans_key] = list(distinct.values())
    if record.entities:
        set_clusters(doc, _make_entities(record, spans))
    return spans


def _make_entities(record: Record, spans: Sequence[Span]) -> list[Entity]:
    n_owners = Counter(number for each in record.entities or () for number in {*each.mentions})
    entities = []
    for each in record.entities or ():
        mentions = sorted({spans[number] for number in each.mentions})
        # "liver and kidney damage" is no name for either.
        own = [spans[number] for number in each.mentions if n_owners[number] == 1] or mentions
        name = each.name or " ".join(max((span.text for span in own), key=len).split())
        label = each.label or Counter(span.label_ for span in mentions).most_common(1)[0][0]
        entities.append(Entity(name, label, each.kb_id, tuple(mentions)))
    return entities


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
    ]
    set_relations(doc, [each for each in relations if each.label != NO_RELATION])
    if record.facts is not None:
        entities = _make_entities(record, spans)
        facts = [
            Fact(
                head=entities[each.head],
                tail=entities[each.tail],
                label=each.label,
                evidence=tuple(relations[number] for number in each.evidence or ()),
                symmetric=each.symmetric,
            )
            for each in record.facts
        ]
        set_facts(doc, facts)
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
