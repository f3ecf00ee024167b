"""`Relation`, and how relation annotation is stored on a Doc.

Everything is plain data in `doc.user_data`, under keys shaped like those of Span extensions:
they are the only keys that `Doc.from_docs` and `Span.as_doc` carry over and shift. Offsets
count characters from the key's start, so they also outlast retokenisation.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from ..errors import RelvoteError, check_version

NO_RELATION = "no_relation"

# Version 2 added the source of a relation.
_VERSION = 2
_RELATIONS = "relation_records"
_UNJUDGED = "relation_unjudged"
_HEAD = "relation_head"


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
        head, tail = (
            {"start": s.start_char, "end": s.end_char, "text": s.text, "label": s.label_}
            | {"kb_id": s.kb_id_ or None, "id": s.id_ or None}
            for s in (self.head, self.tail)
        )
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
    relations = _read_relations(doc)
    if len({each.source for each in relations}) > 1:
        ranked = sorted(relations, key=lambda each: (each.score, each.source or ""))
        relations = [*{_identity(each): each for each in ranked}.values()]
    return tuple(sorted(relations, key=_text_order))


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace the Doc's relations. An empty list says that it has none."""
    *_, end = _store(doc, _RELATIONS, relations=[_encode_relation(doc, r) for r in relations])
    # `Doc.to_json` refuses a name that has no key.
    for name in (_UNJUDGED, _HEAD):
        _data(doc).setdefault(("._.", name, 0, end), None)


def replace_relations(doc: Doc, relations: Iterable[Relation], source: str) -> None:
    """Replace the relations of a component and those of none. Other components' stay."""
    others = [each for each in _read_relations(doc) if each.source not in (None, source)]
    set_relations(doc, [*others, *relations])


def count_relations(doc: Doc) -> int:
    """How many relations are stored, which is quicker to find than their Spans."""
    return sum(len(entry["relations"]) for _, entry in _entries(doc, _RELATIONS))


def is_annotated(doc: Doc) -> bool:
    """Whether relations were ever set on the Doc, if only to none."""
    return bool(_keys(doc, _RELATIONS))


def get_unjudged(doc: Doc) -> Unjudged:
    """The pairs and labels marked by `set_unjudged`."""
    pairs = []
    labels: set[str] = set()
    for origin, entry in _entries(doc, _UNJUDGED):
        labels.update(entry["labels"])
        for pair in entry["pairs"]:
            first, second = (_decode_span(doc, origin, stored) for stored in pair)
            if first is not None and second is not None:
                pairs.append((first, second))
    return Unjudged(tuple(pairs), frozenset(labels))


def set_unjudged(
    doc: Doc, *, pairs: Iterable[tuple[Span, Span]] = (), labels: Iterable[str] = ()
) -> None:
    """Mark what nobody checked in a gold Doc: it gives no gradient and no false positive."""
    stored = [[_encode_span(doc, span) for span in pair] for pair in pairs]
    _store(doc, _UNJUDGED, pairs=stored, labels=sorted(labels))


def get_head(span: Span) -> Token | None:
    """The span's annotated head word, if it has one."""
    offset = _data(span.doc).get(_head_key(span))
    if offset is None:
        return None
    char = span.start_char + offset
    return next(token for token in span if char < token.idx + len(token.text_with_ws))


def set_head(span: Span, head: Token) -> None:
    """Name the word that stands for the span, in place of its syntactic root."""
    if head.doc is not span.doc or not span.start <= head.i < span.end:
        raise RelvoteError(f"The head {head.text!r} is not a token of the span {span.text!r}.")
    _data(span.doc)[_head_key(span)] = head.idx - span.start_char


def copy_without_relations(doc: Doc) -> Doc:
    """A copy of a gold Doc that has the inputs of the task and none of the answers."""
    copy = doc.copy()
    for key in _keys(copy, _RELATIONS) + _keys(copy, _UNJUDGED):
        del _data(copy)[key]
    return copy


def register_attribute(name: str) -> bool:
    """Expose the relations as `doc._.<name>`. False if another package holds that name."""
    if not Doc.has_extension(name):
        Doc.set_extension(name, getter=get_relations, setter=set_relations)
    return Doc.get_extension(name)[2] is get_relations


def _read_relations(doc: Doc) -> list[Relation]:
    relations = []
    for origin, entry in _entries(doc, _RELATIONS):
        for record in entry["relations"]:
            head = _decode_span(doc, origin, record["head"])
            tail = _decode_span(doc, origin, record["tail"])
            if head is not None and tail is not None:
                fields = {**record, "head": head, "tail": tail, "votes": dict(record["votes"])}
                relations.append(Relation(**fields))
    return relations


def _identity(relation: Relation) -> tuple[object, ...]:
    ends = [(span.start, span.end, span.label) for span in (relation.head, relation.tail)]
    return relation.label, *(sorted(ends) if relation.symmetric else ends)


def _text_order(relation: Relation) -> tuple[object, ...]:
    ends = sorted((span.start, span.end) for span in (relation.head, relation.tail))
    return ends, relation.head.start, relation.label


def _data(doc: Doc) -> dict[Any, Any]:
    """`doc.user_data`, which spaCy's type stubs limit to string keys."""
    return doc.user_data


def _head_key(span: Span) -> tuple[str, str, int, int]:
    return "._.", _HEAD, span.start_char, span.end_char


def _keys(doc: Doc, name: str) -> list[tuple[Any, ...]]:
    return [key for key in _data(doc) if isinstance(key, tuple) and key[:2] == ("._.", name)]


def _entries(doc: Doc, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each stored entry with the character it counts from; `Doc.from_docs` leaves several."""
    for key in _keys(doc, name):
        # Reading the Span extension directly makes spaCy store its default, None.
        if (entry := _data(doc)[key]) is not None:
            check_version(entry["version"], _VERSION, "The Doc's relation annotation")
            yield key[2], entry


def _store(doc: Doc, name: str, **entry: object) -> tuple[Any, ...]:
    for key in _keys(doc, name):
        del _data(doc)[key]
    key = "._.", name, 0, doc[:].end_char
    _data(doc)[key] = {"version": _VERSION, **entry}
    return key


def _encode_relation(doc: Doc, relation: Relation) -> dict[str, object]:
    if not isinstance(relation, Relation):
        raise RelvoteError(f"Relations must be spacy_relvote.Relation objects, not {relation!r}.")
    if not isinstance(relation.label, str) or relation.label in ("", NO_RELATION):
        raise RelvoteError(
            f"{relation.label!r} cannot be a relation's label. Use a non-empty string, and "
            "leave unrelated pairs out."
        )
    return {
        "head": _encode_span(doc, relation.head),
        "tail": _encode_span(doc, relation.tail),
        "label": relation.label,
        "score": float(relation.score),
        "votes": dict(relation.votes),
        "symmetric": bool(relation.symmetric),
        "id": relation.id,
        "source": relation.source,
    }


def _encode_span(doc: Doc, span: Span) -> list[object]:
    if not isinstance(span, Span) or span.doc is not doc or not len(span):
        raise RelvoteError(
            f"A relation's arguments must be non-empty Spans of the Doc that holds it: {span!r} "
            "is not."
        )
    return [span.start_char, span.text, span.label_, span.kb_id_, span.id_]


def _decode_span(doc: Doc, origin: int, stored: Sequence[Any]) -> Span | None:
    """The stored span, widened to whole tokens, or None where the Doc has other text."""
    offset, text, label, kb_id, span_id = stored
    start = origin + offset
    if start < 0:
        return None
    span = doc.char_span(
        start, start + len(text), label, kb_id, alignment_mode="expand", span_id=span_id
    )
    if span is None or not span.text.startswith(text, start - span.start_char):
        return None
    return span


# With these, `doc.to_json(underscore=[...])` can export the plain data.
for _name in (_RELATIONS, _UNJUDGED, _HEAD):
    Span.set_extension(_name, default=None, force=True)
