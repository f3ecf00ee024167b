"""`Entity` and `Fact`, and how they are stored on a Doc."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import RelvoteError
from .relations import FACTS, Relation, decode_relation, encode_relation
from .storage import decode_span, encode_span, find_keys, read_entries, span_to_dict, store_entry

_CLUSTERS = "relation_clusters"


@dataclass(frozen=True)
class Entity:
    """One thing that a Doc mentions. `name` is its fullest name there."""

    name: str
    label: str
    kb_id: str | None
    mentions: tuple[Span, ...] = field(hash=False)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data. Offsets count characters."""
        return vars(self) | {"mentions": [*map(span_to_dict, self.mentions)]}


@dataclass(frozen=True)
class Fact:
    """What a Doc says of two entities, however often. A gold fact may have no `evidence`."""

    head: Entity
    tail: Entity
    label: str
    score: float = 1.0
    evidence: tuple[Relation, ...] = ()
    symmetric: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data. Offsets count characters."""
        ends = {"head": self.head.to_dict(), "tail": self.tail.to_dict()}
        evidence = [each.to_dict() for each in self.evidence]
        return vars(self) | ends | {"score": float(self.score), "evidence": evidence}


def get_facts(doc: Doc) -> tuple[Fact, ...]:
    """The Doc's facts, less those with an entity that its text does not mention."""
    facts = []
    for origin, entry in read_entries(doc, FACTS):
        entities = [_decode_entity(doc, origin, stored) for stored in entry["entities"]]
        for record in entry["facts"]:
            head, tail = entities[record["head"]], entities[record["tail"]]
            found = (decode_relation(doc, origin, each) for each in record["evidence"])
            evidence = tuple(filter(None, found))
            if head and tail and (evidence or not record["evidence"]):
                own: dict[str, Any] = {"head": head, "tail": tail, "evidence": evidence}
                if len(evidence) < len(record["evidence"]):
                    own["score"] = max(each.score for each in evidence)
                facts.append(Fact(**record | own))
    return tuple(facts)


def set_facts(doc: Doc, facts: Iterable[Fact]) -> None:
    """Replace the Doc's facts. An empty list says that it has none."""
    numbers: dict[int, int] = {}
    entities, records = list[object](), []
    for fact in [*facts]:
        if not isinstance(fact, Fact) or not isinstance(fact.label, str) or not fact.label:
            raise RelvoteError(f"Facts must be spacy_relvote.Fact objects with a label: {fact!r}.")
        for end in (fact.head, fact.tail):
            if id(end) not in numbers:
                numbers[id(end)] = len(entities)
                entities.append(_encode_entity(doc, end))
        records.append(
            {
                "head": numbers[id(fact.head)],
                "tail": numbers[id(fact.tail)],
                "label": fact.label,
                "score": float(fact.score),
                "evidence": [encode_relation(doc, each) for each in fact.evidence],
                "symmetric": bool(fact.symmetric),
            }
        )
    store_entry(doc, FACTS, entities=entities, facts=records)


def count_facts(doc: Doc) -> int:
    """How many facts are stored, which is quicker to find than their Spans."""
    return sum(len(entry["facts"]) for _, entry in read_entries(doc, FACTS))


def has_facts(doc: Doc) -> bool:
    """Whether facts were ever set on the Doc, if only to none."""
    return bool(find_keys(doc, FACTS))


def get_clusters(doc: Doc) -> tuple[Entity, ...]:
    """The entities that the Doc's corpus gave. One mention may belong to several."""
    return tuple(
        entity
        for origin, entry in read_entries(doc, _CLUSTERS)
        for stored in entry["entities"]
        if (entity := _decode_entity(doc, origin, stored))
    )


def set_clusters(doc: Doc, entities: Iterable[Entity]) -> None:
    """Say which mentions are one entity. Like `doc.ents`, this is an input and no answer."""
    store_entry(doc, _CLUSTERS, entities=[_encode_entity(doc, entity) for entity in entities])


def register_facts(name: str) -> bool:
    """Expose the facts as `doc._.<name>`. False if another package holds that name."""
    if not Doc.has_extension(name):
        Doc.set_extension(name, getter=get_facts, setter=set_facts)
    return Doc.get_extension(name)[2] is get_facts


def _encode_entity(doc: Doc, entity: Entity) -> list[object]:
    if not isinstance(entity, Entity):
        raise RelvoteError(f"A fact's ends must be spacy_relvote.Entity objects, not {entity!r}.")
    mentions = [encode_span(doc, span) for span in entity.mentions]
    return [entity.name, entity.label, entity.kb_id, mentions]


def _decode_entity(doc: Doc, origin: int, stored: Sequence[Any]) -> Entity | None:
    name, label, kb_id, mentions = stored
    spans = (decode_span(doc, origin, each) for each in mentions)
    found = tuple(span for span in spans if span is not None)
    return Entity(name, label, kb_id, found) if found else None


for _name in (FACTS, _CLUSTERS):
    Span.set_extension(_name, default=None, force=True)
