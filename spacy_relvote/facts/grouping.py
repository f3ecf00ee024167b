"""From a Doc's mentions to its entities."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from spacy.tokens import Doc, Span

from ..annotation.arguments import extent_and_type, find_entities, get_arguments
from ..annotation.facts import Entity, get_clusters
from ..annotation.relations import Relation, get_relations
from .anaphors import PREPOSITIONS, mark_anaphors
from .antecedents import resolve
from .clusters import join_clusters
from .matching import join_names
from .mentions import GIVEN, KB_ID, Mention, fullness
from .names import NAMED_KINDS, PERSON, real_id, tidy

_TEXT_ORDER = attrgetter("start", "end")
_AFTER_NAMES = PREPOSITIONS | {*".,;:!?)", "and", "is", "was", "has", "had", "said", "says"}


def group_mentions(
    doc: Doc, *, spans_key: str | None = None, clusters: str = "coref", pronouns: bool = True
) -> list[Entity]:
    """All the entities that the Doc names, in the order of their first mentions.

    The mentions are the Doc's entities, or the span group `spans_key`, and the arguments of its
    relations. The keywords are the settings of `fact_merger`.
    """
    return find_groups(doc, get_relations(doc), spans_key, clusters, pronouns)


def find_groups(
    doc: Doc, relations: Iterable[Relation], spans_key: str | None, clusters: str, pronouns: bool
) -> list[Entity]:
    given = get_clusters(doc)
    ends = [span for relation in relations for span in (relation.head, relation.tail)]
    spans, keys = [*(find_entities(doc, spans_key) or ())], [*doc.spans]
    chains = [key for key in keys if clusters and key.startswith(clusters) and key != spans_key]
    if keys and spans_key is None:
        spans += _find_other_arguments(doc, ends, spans, sorted({*keys} - {*chains}))
    mentions = read_mentions(doc, [*spans, *ends], given)
    if chains:
        join_clusters([doc.spans[key] for key in chains], mentions)
    join_names(doc, names := [mention for mention in mentions if mention.is_name])
    if pronouns and len(names) < len(mentions):
        resolve(doc, mentions)
    groups: dict[Mention, list[Mention]] = {}
    for mention in mentions:
        groups.setdefault(mention.root(), []).append(mention)
    return _make_entities(groups, given)


def _find_other_arguments(
    doc: Doc, ends: Iterable[Span], entities: Iterable[Span], keys: Iterable[str]
) -> list[Span]:
    """The spans of the groups that hold an argument which is none of the entities."""
    strays = {*map(extent_and_type, ends)} - {*map(extent_and_type, entities)}
    groups = (get_arguments(doc, key) for key in keys if strays)
    return [
        s for group in groups if not strays.isdisjoint(map(extent_and_type, group)) for s in group
    ]


def read_mentions(doc: Doc, spans: Iterable[Span], given: Sequence[Entity] = ()) -> list[Mention]:
    """In text order, and joined where the corpus or an id says so.

    A span of several given entities is one mention for each.
    """
    mentions = []
    by_id: dict[str, Mention] = {}
    for number, entity in enumerate(given):
        first, *others = own = [*map(Mention, entity.mentions)]
        first.marks[GIVEN] = number
        if kb_id := real_id(entity.kb_id):
            first.marks[KB_ID] = kb_id
            by_id.setdefault(kb_id, first)
        for mention in others:
            first.join(mention)
        mentions += own
    seen = {extent_and_type(mention.span) for mention in mentions}
    for span in spans:
        if (key := extent_and_type(span)) not in seen:
            # An argument without a type is the entity at its place.
            seen.update((key, (span.start, span.end, 0)))
            mentions.append(mention := Mention(span))
            if span.kb_id and (kb_id := real_id(span.kb_id_)):
                mention.marks[KB_ID] = kb_id
                by_id.setdefault(kb_id, mention).join(mention)
    mark_anaphors(doc, mentions)
    mentions.sort(key=_TEXT_ORDER)
    return mentions


def _make_entities(groups: dict[Mention, list[Mention]], given: Sequence[Entity]) -> list[Entity]:
    """A group with neither a name nor an id is no entity."""
    entities, titled = [], []
    for root, members in groups.items():
        best, kb_id = members[0], root.marks.get(KB_ID)
        spans, label = tuple([each.span for each in members]), best.span.label_
        if len(members) > 1:
            best = max(members, key=_merit)
            label = _choose_label(best, members)
        if GIVEN in root.marks:
            entities.append(replace(given[root.marks[GIVEN]], mentions=spans))
        elif best.is_name or kb_id:
            if best.title:
                titled.append((len(entities), best.title))
            entities.append(Entity(_show(best), label, kb_id, spans))
    return _tell_apart(entities, titled) if titled else entities


def _tell_apart(entities: list[Entity], titled: Iterable[tuple[int, str]]) -> list[Entity]:
    """Mr Chen and Ms Chen need their titles, even where the spans leave them out."""
    counts = Counter(entity.name for entity in entities)
    for number, title in titled:
        if counts[name := entities[number].name] > 1:
            entities[number] = replace(entities[number], name=f"{title} {name}")
    return entities


def _show(mention: Mention) -> str:
    """A possessive that owns nothing is part of the name, as in "works for Moody's"."""
    text = mention.text
    if mention.is_possessive and mention.name.kind != PERSON:
        doc = mention.span.doc
        after = doc[mention.end].text if mention.end < len(doc) else "."
        if after in _AFTER_NAMES:
            text = tidy(mention.span.text)
    return text.removeprefix("the ") if mention.name.kind in NAMED_KINDS else text


def _merit(mention: Mention) -> tuple[object, ...]:
    text = mention.text
    return mention.is_name, fullness(mention), not text.isupper(), not text.startswith("The ")


def _choose_label(best: Mention, members: Sequence[Mention]) -> str:
    """The commonest among the names."""
    labels = [mention.span.label_ for mention in (best, *members) if mention.is_name]
    return max(dict.fromkeys(labels), key=labels.count, default=best.span.label_)
