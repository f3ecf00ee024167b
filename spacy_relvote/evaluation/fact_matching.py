"""Which of the facts that predicted relations state are right."""

from collections.abc import Sequence
from dataclasses import replace

from ..annotation.relations import Relation
from ..facts.grouping import group_mentions
from ..facts.merging import facts_between
from ..pairs.gold import Annotation
from ..pairs.gold_facts import fact_key
from .matching import Match, Matcher


class FactMatcher(Matcher):
    """A match is between two entities, and its `number` is that of the fact's best relation.

    A gold fact can be found once: if its entity was split in two, the second fact is wrong.
    """

    prefix, noun = "fact", "facts"

    def _match(self, gold: Annotation, relations: Sequence[Relation]) -> list[Match]:
        assert gold.facts is not None
        golds, matches = gold.facts, list[Match]()
        relations = [replace(r, symmetric=r.label in self._symmetric) for r in relations]
        places = {id(relation): place for place, relation in enumerate(relations)}
        entities = (
            group_mentions(relations[0].head.doc, spans_key=self._spans_key) if relations else []
        )
        numbers = {id(entity): golds.identify(entity) for entity in entities}
        missed = dict(golds.relations)
        for fact in sorted(facts_between(entities, relations), key=lambda fact: -fact.score):
            head, tail = numbers[id(fact.head)], numbers[id(fact.tail)]
            key = None
            if head is not None and tail is not None:
                key = fact_key(head, tail, fact.label, fact.symmetric)
            if key is None or (key in golds.relations and key not in missed):
                key = fact_key(-1 - len(matches), -1, fact.label, fact.symmetric)
            is_open = fact.label in self._unjudged or fact.label in golds.unjudged_labels
            if key in missed or (not is_open and golds.is_judged(fact.head, fact.tail)):
                matches.append(Match(*key, missed.pop(key, None), places[id(fact.evidence[0])]))
        matches += [Match(*key, relation, None) for key, relation in missed.items()]
        return sorted(matches, key=lambda match: (match.pair, match.link))
