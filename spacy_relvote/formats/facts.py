"""A draft's entities and facts, once its spans and relations are settled."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .draft import Draft, DraftRelation
from .habits import Habits
from .ledger import ENTITIES, FACTS, UNRELATED

_UNORDERED = (
    "Facts of one label run both ways between two types, so the order of their entities was taken "
    "to mean nothing: every label is symmetric. To change that, convert to .jsonl and edit it."
)


@dataclass
class FactSettler:
    """`spans` has the number of each mention that was kept, by its key.

    `relations` has the head, tail and label of each relation that was.
    """

    draft: Draft
    place: str
    habits: Habits
    spans: Mapping[Hashable, int]
    relations: Sequence[tuple[int, int, str]]
    # The kind, place, and repair or reason of each item.
    kept: list[tuple[str, str, str | None]] = field(default_factory=list)
    dropped: list[tuple[str, str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def settle(self) -> dict[str, Any]:
        """The record's fields."""
        entities = self._settle_entities()
        numbers = {key: number for number, key in enumerate(entities)}
        facts = None if self.draft.facts is None else self._settle_facts(self.draft.facts, numbers)
        return {"entities": [*entities.values()] or None, "facts": facts}

    def _settle_entities(self) -> dict[Hashable, dict[str, Any]]:
        entities = {}
        for key, entity in self.draft.entities.items():
            place = f"{self.place}, entity {key}"
            if not (mentions := [self.spans[k] for k in entity.mentions if k in self.spans]):
                self.dropped.append((ENTITIES, place, "none of its spans is left"))
                continue
            label = entity.fields.get("label")
            own = {"mentions": sorted({*mentions}), "label": label and self.habits.labels(label)}
            entities[key] = entity.fields | own
            is_whole = len(mentions) == len(entity.mentions)
            self.kept.append((ENTITIES, place, None if is_whole else "it lost some of its spans"))
        return entities

    def _settle_facts(
        self, links: Sequence[DraftRelation], numbers: Mapping[Hashable, int]
    ) -> list[dict[str, Any]]:
        labels, facts = self.habits.labels, dict[tuple[int, int, str], dict[str, Any]]()
        is_unordered = self.draft.may_be_unordered and self.habits.has_unordered_facts
        self.warnings += [_UNORDERED] * is_unordered
        places = {relation: number for number, relation in enumerate(self.relations)}
        for link in links:
            place = f"{self.place}, fact {link.head} to {link.tail}"
            if labels.means_unrelated(link):
                self.kept.append((UNRELATED, place, None))
            elif reason := self._find_loss(link, numbers):
                self.dropped.append((FACTS, place, reason))
            elif (label := labels(link.label or "")) is None:
                self.dropped.append((FACTS, place, "--label-map removes its label"))
            else:
                head, tail = numbers[link.head], numbers[link.tail]
                symmetric = link.symmetric or is_unordered
                if (head, tail, label) in facts or (symmetric and (tail, head, label) in facts):
                    self.dropped.append((FACTS, place, "it repeats another"))
                    continue
                stated = (self._relation_key(number) for number in link.evidence)
                evidence = [places[key] for key in stated if key in places]
                own = {"head": head, "tail": tail, "label": label, "symmetric": symmetric}
                facts[head, tail, label] = link.fields | own | {"evidence": evidence or None}
                labels.relations[label] = None
                self.kept.append((FACTS, place, link.repair))
        return [*facts.values()]

    def _find_loss(self, link: DraftRelation, numbers: Mapping[Hashable, int]) -> str | None:
        if link.loss is not None:
            return link.loss
        if not {link.head, link.tail} <= self.draft.entities.keys():
            return "it names an entity that has no mention"
        if not {link.head, link.tail} <= numbers.keys():
            return "one of its entities was dropped"
        return None if (link.label or "").strip() else "it has no label"

    def _relation_key(self, number: int) -> Any:
        if number >= len(self.draft.links):
            return None
        link = self.draft.links[number]
        label = link.label and self.habits.labels(link.label)
        return self.spans.get(link.head), self.spans.get(link.tail), label
