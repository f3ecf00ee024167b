"""From a reader's draft to a checked record, with every loss and repair in the ledger."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise, permutations
from typing import Any

from ..text.tokenization import trim
from .draft import Draft, DraftRelation, Mention
from .ends import settle_ends
from .facts import FactSettler
from .fragments import has_gap, separate
from .habits import Habits
from .labels import Labels, link_pair
from .ledger import DOCUMENTS, ENTITIES, FACTS, OTHER, RELATIONS, SPANS, UNRELATED, Ledger
from .offsets import align, clean, reads_as_quoted
from .record import UNTYPED, Extent, Record

UNLABELLED = "it has no label, so its pair counts as not judged"
# How far from its offsets a span is looked for, in characters, when it does not read as quoted.
_SEARCH = 32


def validate_draft(draft: Draft, place: str, habits: Habits, ledger: Ledger) -> Record:
    """The ledger is left as it was if the record turns out to be malformed."""
    draft = settle_ends(draft, habits.ends, habits.choose_ends)
    draft, counting = align(draft, lambda: habits.misfits)
    draft, change = clean(draft)
    if counting:
        change = f"its offsets count {' and '.join(sorted(counting))}"
    settler = _Settler(draft, place, habits)
    settler.add_spans()
    for link in draft.links:
        settler.add_relation(link)
    facts = FactSettler(draft, place, habits, settler.numbers, [*settler.relations])
    record = settler.to_record(facts.settle())
    for kind, own_place, repair in settler.kept + facts.kept:
        ledger.keep(kind, own_place, repair)
    for kind, own_place, reason in settler.dropped + facts.dropped:
        ledger.drop(kind, own_place, reason)
    ledger.keep(DOCUMENTS, place, change)
    for name, reason in draft.other_losses:
        ledger.drop(OTHER, f"{place}, {name}", reason)
    for warning in draft.warnings + facts.warnings:
        ledger.warn(warning)
    return record


def drop_document(draft: Draft, place: str, reason: str, labels: Labels, ledger: Ledger) -> None:
    ledger.drop(DOCUMENTS, place, reason)
    kinds = (UNRELATED if labels.means_unrelated(link) else RELATIONS for link in draft.links)
    others = [ENTITIES] * len(draft.entities) + [FACTS] * len(draft.facts or ())
    for kind in (*[SPANS] * len(draft.mentions), *kinds, *others):
        ledger.drop(kind, place, "its document was dropped")


class _Settler:
    def __init__(self, draft: Draft, place: str, habits: Habits) -> None:
        self.draft, self.place, self.habits, self.labels = draft, place, habits, habits.labels
        # The kind, place, and repair or reason of each item.
        self.kept: list[tuple[str, str, str | None]] = []
        self.dropped: list[tuple[str, str, str]] = []
        self.judged: set[frozenset[int]] = set()
        self.spans: dict[tuple[int, int, str], dict[str, Any]] = {}
        self.numbers: dict[Hashable, int] = {}
        self.keys = {mention.key for mention in draft.mentions}
        extents = {(each.key, *each.parts) for each in draft.mentions}
        self.shared_keys = {key for key, n in Counter(each[0] for each in extents).items() if n > 1}
        self.relations: dict[tuple[int, int, str], dict[str, Any]] = {}
        self.unjudged = list(draft.unjudged_pairs)

    def add_spans(self) -> None:
        text, numbers = self.draft.text, dict[tuple[int, int, str], int]()
        mentions = self.draft.mentions if self.draft.is_strict else _relocate(self.draft)
        for position, mention in enumerate(separate(text, mentions)):
            place = f"{self.place}, span {mention.key}"
            if mention.loss is not None:
                self.dropped.append((SPANS, place, mention.loss))
                continue
            extent = min(s for s, _ in mention.parts), max(end for _, end in mention.parts)
            if fault := _find_fault(text, mention, extent):
                if self.draft.is_strict:
                    raise ValueError(f"spans[{position}] ({extent[0]} to {extent[1]}): {fault}")
                self.dropped.append((SPANS, place, fault.partition(":")[0]))
                continue
            label = self.labels((mention.label or "").strip() or UNTYPED)
            if label is None:
                self.dropped.append((SPANS, place, "--label-map removes its type"))
                continue
            start, end = trim(text, extent)
            self.numbers[mention.key] = numbers.setdefault((start, end, label), len(numbers))
            if (start, end, label) in self.spans:
                self.dropped.append((SPANS, place, "it repeats another, which takes its relations"))
                continue
            span = {**mention.fields, "start": start, "end": end, "label": label}
            if span.get("text") is not None:
                span["text"] = text[start:end]
            repair = _describe_repair(text, mention, extent)
            if (head := mention.head) is not None:
                span["head"] = trim(text, head) if text[slice(*head)].strip() else head
                is_inside = start <= span["head"][0] < span["head"][1] <= end
                if not self.draft.is_strict and not (is_inside and text[slice(*head)].strip()):
                    span["head"], repair = None, "its head lies outside it, and was left out"
            self.spans[start, end, label], self.labels.types[label] = span, None
            self.kept.append((SPANS, place, repair))

    def add_relation(self, link: DraftRelation) -> None:
        place = f"{self.place}, relation {link.head} to {link.tail}"
        kind = UNRELATED if self.labels.means_unrelated(link) else RELATIONS
        name = (link.label or "").strip() or self.labels.default
        if link.loss is not None:
            self.dropped.append((kind, place, link.loss))
        elif not {link.head, link.tail} <= self.keys:
            self.dropped.append((kind, place, "it names a span that the file does not have"))
        elif not self.shared_keys.isdisjoint((link.head, link.tail)):
            self.dropped.append((kind, place, "several spans have the id that it names"))
        elif link.head not in self.numbers or link.tail not in self.numbers:
            self.dropped.append((kind, place, "one of its spans was dropped"))
        elif kind == UNRELATED:
            if self.labels(name or "") == name and name not in self.labels.renamed:
                self.labels.unrelated[name or ""] = None
            self.judged.add(frozenset((self.numbers[link.head], self.numbers[link.tail])))
            self.kept.append((kind, place, None))
        elif name is None:
            self.unjudged.append((link.head, link.tail))
            self.dropped.append((kind, place, UNLABELLED))
        elif (label := self.labels(name)) is None:
            self.judged.add(frozenset((self.numbers[link.head], self.numbers[link.tail])))
            self.dropped.append((kind, place, "--label-map removes its label"))
        elif link.is_class and name.isdecimal():
            if name not in self.labels.renamed:
                self.labels.class_numbers.setdefault(name, self.place)
            named = link_pair(link.head, link.tail, label)
            self._add_labelled(
                replace(link, head=named.head, tail=named.tail), named.label or label, place
            )
        elif link.both_ways and link.label in self.habits.one_way_labels:
            repair = "it runs both ways, and became one relation for each"
            one_way = replace(link, both_ways=False, repair=repair)
            self.add_relation(one_way)
            self.add_relation(replace(one_way, head=link.tail, tail=link.head))
        else:
            self._add_labelled(link, label, place)

    def _add_labelled(self, link: DraftRelation, label: str, place: str) -> None:
        head, tail = self.numbers[link.head], self.numbers[link.tail]
        symmetric = link.symmetric or link.both_ways
        if (head, tail, label) in self.relations or (
            symmetric and (tail, head, label) in self.relations
        ):
            self.dropped.append((RELATIONS, place, "it repeats another"))
            return
        ends = {"head": head, "tail": tail, "label": label, "symmetric": symmetric}
        self.labels.relations[label] = None
        self.judged.add(frozenset((head, tail)))
        self.relations[head, tail, label] = {**link.fields, **ends}
        repair = link.repair if link.label else f"no relation has a label, so it got '{label}'"
        self.kept.append((RELATIONS, place, repair))

    def to_record(self, fact_fields: dict[str, Any]) -> Record:
        draft, numbers = self.draft, self.numbers
        known = (pair for pair in self.unjudged if pair[0] in numbers and pair[1] in numbers)
        pairs = [*dict.fromkeys((numbers[first], numbers[second]) for first, second in known)]
        if draft.lists_pairs and len(self.spans) > 2 and self.habits.lists_unrelated_pairs:
            every = permutations(range(len(self.spans)), 2)
            pairs = [*dict.fromkeys(pairs + [p for p in every if frozenset(p) not in self.judged])]
        labels = [*dict.fromkeys(filter(None, map(self.labels, draft.unjudged_labels)))]
        partitions = {
            name: extents if draft.is_strict or draft.is_native else _cover(draft.text, extents)
            for name, extents in (("tokens", draft.tokens), ("sentences", draft.sentences))
        }
        return Record.model_validate(
            {
                **draft.fields,
                **partitions,
                **fact_fields,
                "text": draft.text,
                "spans": [*self.spans.values()],
                "relations": [*self.relations.values()],
                "unjudged": {"pairs": pairs, "labels": labels} if pairs or labels else None,
            }
        )


def _relocate(draft: Draft) -> list[Mention]:
    """The mentions, each moved to its quote if an edit of the text has left it near by."""
    mentions, shift = list(draft.mentions), 0
    for number in sorted(range(len(mentions)), key=lambda n: mentions[n].parts):
        mention = mentions[number]
        if not mention.quote or mention.is_exact:
            continue
        # An edit shifts all that follows it, so the last shift comes first.
        nearby = range(shift - _SEARCH, shift + _SEARCH + 1)
        fits = [shift] if _fits(draft.text, mention, shift) else []
        fits = fits or [by for by in nearby if _fits(draft.text, mention, by)]
        if len({trim(draft.text, _shifted(mention, by).parts[0]) for by in fits}) == 1:
            shift = min(fits, key=lambda by: abs(by - shift))
            if shift:
                repair = "moved to where the text reads as the file quotes it"
                mentions[number] = replace(_shifted(mention, shift), repair=repair)
    return mentions


def _shifted(mention: Mention, by: int) -> Mention:
    return replace(mention, parts=[(start + by, end + by) for start, end in mention.parts])


def _fits(text: str, mention: Mention, by: int) -> bool:
    return reads_as_quoted(text, _shifted(mention, by) if by else mention)


def _find_fault(text: str, mention: Mention, extent: Extent) -> str | None:
    found = text[slice(*extent)]
    if extent[0] < 0 or extent[1] > len(text) or not found.strip():
        return f"it is empty or outside the text: {len(text)} characters, end exclusive"
    if not reads_as_quoted(text, mention):
        quotes = f"it says {mention.quote!r}, but its offsets give {found!r}"
        return f"the text there is not what the file quotes: {quotes}"
    return None


def _describe_repair(text: str, mention: Mention, extent: Extent) -> str | None:
    if has_gap(text, mention.parts):
        return "its fragments were joined, with the words between them"
    if trim(text, extent) != extent:
        return "whitespace at its edge was trimmed"
    return mention.repair


def _cover(text: str, extents: list[Extent] | None) -> list[Extent] | None:
    """The text cut at the edges of the extents, which may overlap or leave words out."""
    if not extents:
        return None
    cuts = {0, len(text), *(edge for each in extents for edge in each if 0 < edge < len(text))}
    return [each for each in pairwise(sorted(cuts)) if text[slice(*each)].strip()]
