"""`Relation`, and the relation annotation of a Doc."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from ..errors import RelvoteError
from .storage import (
    decode_span,
    encode_span,
    find_keys,
    read_entries,
    span_to_dict,
    store_entry,
    user_data,
)

NO_RELATION = "no_relation"

_RELATIONS = "relation_records"
_UNJUDGED = "relation_unjudged"
_HEAD = "relation_head"
FACTS = "relation_facts"


@dataclass(frozen=True)
class Relation:
    """A labelled link from `head` to `tail`, two Spans of one Doc.

    `score` is the committee's confidence and `votes` each voter's choice for the pair. In a
    `symmetric` relation the order of the arguments means nothing. `source` names the component
    that wrote it.
    """

    head: Span
    tail: Span
    label: str
    score: float = 1.0
    votes: Mapping[str, str] = field(default_factory=dict, hash=False)
    symmetric: bool = False
    id: str | None = None
    source: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data. Offsets count characters."""
        head, tail = map(span_to_dict, (self.head, self.tail))
        own = {"head": head, "tail": tail, "score": float(self.score), "votes": dict(self.votes)}
        return vars(self) | own


class Unjudged(NamedTuple):
    """The pairs and labels that nobody checked in a Doc: their absence is not a "no"."""

    pairs: tuple[tuple[Span, Span], ...]
    labels: frozenset[str]


def get_relations(doc: Doc) -> tuple[Relation, ...]:
    """The Doc's relations in text order, less those whose arguments are not in its text.

    One that several components wrote is listed once, as the surest of them has it.
    """
    if len(relations := _read_relations(doc)) < 2:
        return tuple(relations)
    if len({each.source for each in relations}) > 1:
        ranked = sorted(relations, key=lambda each: (each.score, each.source or ""))
        relations = [*{_identity(each): each for each in ranked}.values()]
    return tuple(sorted(relations, key=_text_order))


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace the Doc's relations. An empty list says that it has none."""
    *_, end = store_entry(doc, _RELATIONS, relations=[encode_relation(doc, r) for r in relations])
    # `Doc.to_json` refuses a name that has no key.
    for name in (_UNJUDGED, _HEAD):
        user_data(doc).setdefault(("._.", name, 0, end), None)


def replace_relations(doc: Doc, relations: Iterable[Relation], source: str) -> None:
    """Replace the relations of a component and those of none. Other components' stay."""
    others = [each for each in _read_relations(doc) if each.source not in (None, source)]
    set_relations(doc, [*others, *relations])


def count_relations(doc: Doc) -> int:
    """How many relations are stored, which is quicker to find than their Spans."""
    return sum(len(entry["relations"]) for _, entry in read_entries(doc, _RELATIONS))


def is_annotated(doc: Doc) -> bool:
    """Whether relations were ever set on the Doc, if only to none."""
    return bool(find_keys(doc, _RELATIONS))


def get_unjudged(doc: Doc) -> Unjudged:
    """The pairs and labels marked by `set_unjudged`."""
    pairs = []
    labels: set[str] = set()
    for origin, entry in read_entries(doc, _UNJUDGED):
        labels.update(entry["labels"])
        for pair in entry["pairs"]:
            first, second = (decode_span(doc, origin, stored) for stored in pair)
            if first is not None and second is not None:
                pairs.append((first, second))
    return Unjudged(tuple(pairs), frozenset(labels))


def set_unjudged(
    doc: Doc, *, pairs: Iterable[tuple[Span, Span]] = (), labels: Iterable[str] = ()
) -> None:
    """Mark what nobody checked in a gold Doc: it gives no gradient and no false positive."""
    stored = [[encode_span(doc, span) for span in pair] for pair in pairs]
    store_entry(doc, _UNJUDGED, pairs=stored, labels=sorted(labels))


def get_head(span: Span) -> Token | None:
    """The span's annotated head word, if it has one."""
    offset = user_data(span.doc).get(_head_key(span))
    if offset is None:
        return None
    char = span.start_char + offset
    return next(token for token in span if char < token.idx + len(token.text_with_ws))


def set_head(span: Span, head: Token) -> None:
    """Name the word that stands for the span, in place of its syntactic root."""
    if head.doc is not span.doc or not span.start <= head.i < span.end:
        raise RelvoteError(f"The head {head.text!r} is not a token of the span {span.text!r}.")
    user_data(span.doc)[_head_key(span)] = head.idx - span.start_char


def copy_without_relations(doc: Doc) -> Doc:
    """A copy of a gold Doc that has the inputs of the task and none of the answers."""
    copy = doc.copy()
    for key in [k for name in (_RELATIONS, _UNJUDGED, FACTS) for k in find_keys(copy, name)]:
        del user_data(copy)[key]
    return copy


def register_attribute(name: str) -> bool:
    """Expose the relations as `doc._.<name>`. False if another package holds that name."""
    if not Doc.has_extension(name):
        Doc.set_extension(name, getter=get_relations, setter=set_relations)
    return Doc.get_extension(name)[2] is get_relations


def decode_relation(doc: Doc, origin: int, record: Mapping[str, Any]) -> Relation | None:
    """None if an argument is not in the Doc's text."""
    head = decode_span(doc, origin, record["head"])
    tail = decode_span(doc, origin, record["tail"])
    if head is None or tail is None:
        return None
    return Relation(**{**record, "head": head, "tail": tail, "votes": dict(record["votes"])})


def _read_relations(doc: Doc) -> list[Relation]:
    return [
        relation
        for origin, entry in read_entries(doc, _RELATIONS)
        for record in entry["relations"]
        if (relation := decode_relation(doc, origin, record))
    ]


def _identity(relation: Relation) -> tuple[object, ...]:
    ends = [(span.start, span.end, span.label) for span in (relation.head, relation.tail)]
    return relation.label, *(sorted(ends) if relation.symmetric else ends)


def _text_order(relation: Relation) -> tuple[object, ...]:
    head, tail = relation.head, relation.tail
    return sorted([(head.start, head.end), (tail.start, tail.end)]), head.start, relation.label


def _head_key(span: Span) -> tuple[str, str, int, int]:
    return "._.", _HEAD, span.start_char, span.end_char


def encode_relation(doc: Doc, relation: Relation) -> dict[str, object]:
    if not isinstance(relation, Relation):
        raise RelvoteError(f"Relations must be spacy_relvote.Relation objects, not {relation!r}.")
    if not isinstance(relation.label, str) or relation.label in ("", NO_RELATION):
        raise RelvoteError(
            f"{relation.label!r} cannot be a relation's label. Use a non-empty string, and "
            "leave unrelated pairs out."
        )
    return {
        "head": encode_span(doc, relation.head),
        "tail": encode_span(doc, relation.tail),
        "label": relation.label,
        "score": float(relation.score),
        "votes": dict(relation.votes),
        "symmetric": bool(relation.symmetric),
        "id": relation.id,
        "source": relation.source,
    }


# With these, `doc.to_json(underscore=[...])` can export the plain data.
for _name in (_RELATIONS, _UNJUDGED, _HEAD):
    Span.set_extension(_name, default=None, force=True)
