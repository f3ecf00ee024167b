"""From a Doc's mentions to its entities."""

from collections import defaultdict

from spacy.tokens import Doc, Span

from ..annotation.arguments import extent_and_type, find_entities
from ..annotation.facts import Entity, get_clusters
from ..annotation.relations import get_relations
from .names import clean_name, name_key, real_id


def group_mentions(
    doc: Doc, *, spans_key: str | None = None, clusters: str = "coref", pronouns: bool = True
) -> list[Entity]:
    """All the entities that the Doc names, in the order of their first mentions."""
    given = get_clusters(doc)
    seen = {extent_and_type(span) for entity in given for span in entity.mentions}
    ends = [span for each in get_relations(doc) for span in (each.head, each.tail)]
    groups: defaultdict[object, list[Span]] = defaultdict(list)
    for span in [*(find_entities(doc, spans_key) or ()), *ends]:
        if (key := extent_and_type(span)) not in seen:
            seen.add(key)
            groups[real_id(span.kb_id_) or (name_key(span.text), span.label)].append(span)
    entities = [*given]
    for spans in groups.values():
        name = max((clean_name(span.text) for span in spans), key=len)
        mentions = tuple(sorted(spans, key=extent_and_type))
        entities.append(Entity(name, spans[0].label_, real_id(spans[0].kb_id_), mentions))
    return sorted(entities, key=lambda entity: extent_and_type(entity.mentions[0]))
