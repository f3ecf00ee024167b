"""The spans that relations may link."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..errors import RelvoteError
from .relations import get_relations

# Holds a Doc's arguments when they overlap, which `doc.ents` does not allow.
OVERLAPPING_KEY = "relation_arguments"
# Holds the entities that the base's recogniser finds, whatever the arguments are.
NAMES_KEY = "names"

ENTITY_SCORE = "relation_entity_score"
# In that group's attrs: which of its spans only repeat `doc.ents`.
_IN_ENTS = "in_ents"

# Fewer overlapping spans than this share are slips, and not a property of the task.
NESTED_SHARE = 0.01


def has_arguments(doc: Doc, spans_key: str | None) -> bool:
    """Whether anything has looked for arguments in the Doc, even without finding one."""
    if spans_key is None:
        return OVERLAPPING_KEY in doc.spans or doc.has_annotation("ENT_IOB")
    return spans_key in doc.spans or not len(doc)


def get_arguments(doc: Doc, spans_key: str | None) -> Sequence[Span]:
    """The Doc's distinct arguments. A span of nothing but whitespace is none."""
    if not has_arguments(doc, spans_key):
        if spans_key is None:
            raise RelvoteError(
                "relation_voter needs entities, and no component has set doc.ents. Put an 'ner' "
                "or 'entity_ruler' before it, or pass Docs that have entities."
            )
        raise RelvoteError(
            f"relation_voter reads doc.spans[{spans_key!r}], which is not set. Put a 'spancat' "
            "or 'span_ruler' that writes it before the pipe, or change 'spans_key'."
        )
    if spans_key is None and OVERLAPPING_KEY not in doc.spans:
        return [span for span in doc.ents if not _is_blank(span)]
    group: Any = doc.spans.get(OVERLAPPING_KEY if spans_key is None else spans_key, ())
    if spans_key is None and _IN_ENTS in group.attrs:
        shown = set(group.attrs[_IN_ENTS])
        group = [*doc.ents, *(span for number, span in enumerate(group) if number not in shown)]
    return list({extent_and_type(span): span for span in group if not _is_blank(span)}.values())


def set_arguments(doc: Doc, spans: Sequence[Span]) -> None:
    """Store spans where `get_arguments` finds them when there is no `spans_key`."""
    entities = filter_spans(spans)
    doc.set_ents(entities)
    if len(entities) < len(spans):
        doc.spans[OVERLAPPING_KEY] = list(spans)


def add_arguments(doc: Doc, spans: Sequence[Span], *, in_group: bool = False) -> None:
    """Add spans to the Doc's entities. Later changes to `doc.ents` change the arguments too.

    Those that do not fit there go into the span group, as all do if `in_group`.
    """
    entities = [*doc.ents] if doc.has_annotation("ENT_IOB") else []
    taken = {token for entity in entities for token in range(entity.start, entity.end)}
    hidden = []
    for span in sorted(spans, key=len, reverse=True):
        if taken.isdisjoint(own := range(span.start, span.end)):
            taken.update(own)
            entities.append(span)
        else:
            hidden.append(span)
    if hidden:
        shown = set(map(extent_and_type, entities))
        hidden = [span for span in hidden if extent_and_type(span) not in shown]
    doc.set_ents(entities)
    if hidden or in_group:
        doc.spans[OVERLAPPING_KEY] = [*entities, *hidden]
        doc.spans[OVERLAPPING_KEY].attrs[_IN_ENTS] = [*range(len(entities))]


def set_entity_score(span: Span, score: float) -> None:
    data: dict[Any, Any] = span.doc.user_data
    data["._.", ENTITY_SCORE, span.start_char, span.end_char] = score


def get_entity_score(span: Span) -> float:
    """How sure `entity_tagger` was of the span; 1 for any other's."""
    data: dict[Any, Any] = span.doc.user_data
    return data.get(("._.", ENTITY_SCORE, span.start_char, span.end_char)) or 1.0


def find_spans_key(docs: Iterable[Doc]) -> str | None:
    """The span group that holds most of the gold arguments, or None if the default place does."""
    counts: Counter[str | None] = Counter({None: 0})
    for doc in docs:
        if keys := sorted(doc.spans.keys() - {OVERLAPPING_KEY, NAMES_KEY}):
            ends = (span for each in get_relations(doc) for span in (each.head, each.tail))
            related = set(map(extent_and_type, ends))
            for key in (None, *keys) if has_arguments(doc, None) else keys:
                counts[key] += len(related & set(map(extent_and_type, get_arguments(doc, key))))
    return counts.most_common(1)[0][0]


def spans_nest(docs: Iterable[Doc], spans_key: str | None = None) -> bool:
    """Whether `doc.ents` would lose more than a stray few of the Docs' arguments."""
    groups = [get_arguments(doc, spans_key) for doc in docs if has_arguments(doc, spans_key)]
    n_flat = sum(len(filter_spans(spans)) for spans in groups)
    return n_flat < (1 - NESTED_SHARE) * sum(map(len, groups))


def move_span(span: Span, doc: Doc) -> Span:
    """The span in another Doc on the same text, widened to that Doc's tokens."""
    extent = span.start_char, span.end_char
    moved = doc.char_span(*extent, span.label_, span.kb_id_, alignment_mode="expand")
    assert moved is not None, "the Docs have one text"
    return moved


def extent_and_type(span: Span) -> tuple[int, int, int]:
    """What makes two arguments of a Doc the same."""
    return span.start, span.end, span.label


def _is_blank(span: Span) -> bool:
    return not len(span) or (span.doc[span.start].is_space and span.text.isspace())


Span.set_extension(ENTITY_SCORE, default=None, force=True)


def find_entities(doc: Doc, spans_key: str | None) -> Sequence[Span] | None:
    """The span group if the Doc has it, else the default arguments; None if nobody looked."""
    key = spans_key if spans_key in doc.spans else None
    return get_arguments(doc, key) if has_arguments(doc, key) else None
