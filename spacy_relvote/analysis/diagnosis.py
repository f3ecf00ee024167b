"""What a corpus holds, and what in it would hurt training or flatter the scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotation.arguments import get_arguments, has_arguments, spans_nest
from ..annotation.gold_facts import labels_facts
from ..annotation.sentences import Sentences
from ..decoding.argument_types import count_types
from ..formats.selection import text_key
from ..io.provenance import get_stamp
from ..pairs.classes import Link
from ..pairs.generator import CandidateGenerator
from ..pairs.gold import Annotation, PairKey, symmetric_labels
from ..pairs.suggester import build_sentence_pairs
from ..pairs.targets import count_reached, match_gold
from ..pipeline.relation_voter.initialization import Survey, related_pairs, survey_candidates

FEWEST_EXAMPLES = 20
# Shorter sentences, such as headings, recur by chance.
_FEWEST_SHARED_TOKENS = 8
_N_SHOWN = 3
_MOST_RELATED = 0.9


class Finding(NamedTuple):
    """`advice` is None where all is well."""

    topic: str
    statement: str
    advice: str | None = None


@dataclass(frozen=True)
class Corpus:
    docs: Sequence[Doc]
    golds: Sequence[Annotation]
    # Relations by label, head type and tail type.
    counts: Counter[tuple[str, str, str]]
    noun: str

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> Corpus:
        symmetric = symmetric_labels(docs)
        facts = labels_facts(docs)
        golds = [Annotation.read(doc, {}, symmetric, by_facts=facts) for doc in docs]
        return cls(docs, golds, count_types(golds), "facts" if facts else "relations")

    def count_labels(self) -> Counter[str]:
        labels: Counter[str] = Counter()
        for (label, _, _), count in self.counts.items():
            labels[label] += count
        return labels

    def name(self, number: int) -> str:
        id = get_stamp(self.docs[number]).get("id")
        return f"document {number + 1}" + ("" if id is None else f" (id {id})")


def diagnose(train: Corpus, dev: Corpus | None) -> Iterator[Finding]:
    for doc in train.docs:
        if not has_arguments(doc, None):
            doc.set_ents([])
    examples = [Example(doc, doc) for doc in train.docs]
    generator = CandidateGenerator(build_sentence_pairs(), None, {})
    survey = survey_candidates(examples, generator, train.golds)
    yield from _check_labels(train)
    yield from _check_directions(train)
    yield from _check_reach(train, survey)
    yield from _check_negatives(train, survey)
    yield from _check_duplicates(train)
    if dev is None:
        yield Finding("overlap", "Overlap with dev is not checked.", "Name the dev corpus too.")
    else:
        yield from _check_dev(train, dev)


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_N_SHOWN]) + (", ..." if items[_N_SHOWN:] else "")


def _check_labels(train: Corpus) -> Iterator[Finding]:
    labels = train.count_labels()
    if rare := [f"{label} ({n})" for label, n in labels.most_common() if n < FEWEST_EXAMPLES]:
        yield Finding(
            "rare labels",
            f"Too rare to learn, with under {FEWEST_EXAMPLES} examples: {', '.join(rare)}.",
            "Annotate more, or merge or remove them with 'convert --label-map OLD=NEW'.",
        )
    else:
        yield Finding("rare labels", f"Every label has {FEWEST_EXAMPLES} examples or more.")
    spellings = defaultdict(list)
    for label in labels:
        spellings["".join(filter(str.isalnum, label.casefold()))].append(label)
    for key, names in spellings.items():
        if key in ("none", "norel", "norelation", "other", "na", "negative"):
            advice = f"If so, remove it with 'convert --label-map {names[0]}=no_relation'."
            yield Finding("labels", f"{names[0]} may mean that a pair is unrelated.", advice)
        elif names[1:]:
            advice = "If they are one label, merge them with 'convert --label-map'."
            yield Finding("labels", f"{' and '.join(names)} are spelt almost alike.", advice)


def _check_directions(train: Corpus) -> Iterator[Finding]:
    odd = [
        f"{label} from {head} to {tail} ({count})"
        for (label, head, tail), count in sorted(train.counts.items())
        if 10 * count <= train.counts[label, tail, head]
    ]
    if odd:
        statement = f"Ten times as often the other way round: {_some(odd)}."
        yield Finding("directions", statement, "Check whether these arrows were drawn backwards.")
    mutual = Counter(
        label
        for gold in train.golds
        for links in gold.links.values()
        for label, direction in links
        if direction and Link(label, -direction) in links
    )
    for label, count in train.count_labels().items():
        if 2 * mutual[label] > count:
            yield Finding(
                "directions",
                f"{label} runs both ways in {mutual[label]} of its {count} {train.noun}.",
                "If its direction means nothing, list it under 'symmetric' in the config's "
                "[initialize.components.relation_voter].",
            )


def _check_reach(train: Corpus, survey: Survey) -> Iterator[Finding]:
    candidates, reach = survey.candidates, survey.scope.reach
    n_reached, n_gold = count_reached(candidates, train.golds), train.counts.total()
    bags = f", in {len(candidates.bags.members.lengths)} bags," if candidates.bags else ""
    statement = (
        f"The {len(candidates.pairs)} candidate pairs{bags} reach {n_reached} of the {n_gold} "
        f"{train.noun} "
        f"({n_reached / n_gold:.1%}), with window {reach.window}, max_distance "
        f"{reach.max_distance} and max_between {reach.max_between}."
    )
    advice = (
        "The rest count as misses. Raise those settings in the config's "
        "[components.relation_voter.candidates], and check that each argument is an entity."
    )
    yield Finding("reach", statement, advice if n_reached < 0.97 * n_gold else None)
    related, _ = related_pairs(candidates.arguments, train.golds)
    gaps = np.abs(np.diff(candidates.arguments.sentences[related]))
    if gaps.any():
        shares = (f"{n}: {np.mean(gaps <= n):.1%}" for n in range(max(reach.window + 1, 2) + 1))
        what = "Facts with two mentions" if bags else "Related pairs"
        yield Finding("reach", f"{what} within each window of sentences: {', '.join(shares)}.")
    if survey.scope.spans_key is not None:
        yield Finding("spans", f"The arguments are in doc.spans[{survey.scope.spans_key!r}].")
    if spans_nest(train.docs, survey.scope.spans_key):
        statement = "Spans nest, and the tagger of 'init-config --with-ner' will learn that."
        yield Finding("spans", statement)


def _check_negatives(train: Corpus, survey: Survey) -> Iterator[Finding]:
    """Pairs of types that are never related teach nothing about the others, and do not count."""
    matches = [match for each in match_gold(survey.candidates, train.golds) for match in each]
    is_related = np.array([bool(links) for links, _ in matches], bool)
    is_judged = is_related | np.array([judged for _, judged in matches], bool)
    _, types = survey.candidates.type_pairs()
    n_pairs = np.sum(is_judged & np.isin(types, types[is_related]))
    what = "pairs of entities" if survey.candidates.bags else "pairs"
    statement = f"{is_related.sum()} of the {n_pairs} {what} that could be related by type are."
    advice = (
        "Almost every pair is related, so the model will relate any such pair, and still score "
        "well on dev. Add texts in which entities of these types are unrelated."
    )
    is_one_sided = is_related.sum() > _MOST_RELATED * n_pairs
    yield Finding("negatives", statement, advice if is_one_sided else None)


def _check_duplicates(train: Corpus) -> Iterator[Finding]:
    copies = defaultdict(list)
    for number, doc in enumerate(train.docs):
        copies[doc.text].append(number)
    duplicates, conflicts = [], []
    for numbers in copies.values():
        for earlier, later in pairwise(numbers):
            shared = _spans(train.docs[earlier]) & _spans(train.docs[later])
            first, second = train.golds[earlier], train.golds[later]
            differing = [
                pair for pair in {*first.links, *second.links} if _differ(first, second, pair)
            ]
            both = f"{train.name(earlier)} and {train.name(later)}"
            if any(shared.issuperset(pair) for pair in differing):
                conflicts.append(both)
            elif not differing and shared == _spans(train.docs[later]):
                duplicates.append(both)
    if duplicates:
        statement = f"{len(duplicates)} documents repeat another exactly: {_some(duplicates)}."
        yield Finding("duplicates", statement, "They weigh double. Keep one of each.")
    if conflicts:
        yield Finding(
            "conflicts",
            f"{len(conflicts)} copies of a text disagree on a pair: {_some(conflicts)}.",
            "The model is taught both answers. Settle on one, or export one annotator's work.",
        )
    if not duplicates and not conflicts:
        yield Finding("duplicates", "There are no duplicates and no conflicts.")


def _spans(doc: Doc) -> set[tuple[int, int, str]]:
    groups = [get_arguments(doc, None), *doc.spans.values()]
    return {(s.start_char, s.end_char, s.label_) for group in groups for s in group}


def _differ(first: Annotation, second: Annotation, pair: PairKey) -> bool:
    return any(
        other.judge(pair, link) is False
        for one, other in ((first, second), (second, first))
        for link in one.links.get(pair, ())
    )


def _sentences(doc: Doc) -> set[str]:
    bounds = pairwise(Sentences(doc).edges)
    return {text_key(doc[a:b].text) for a, b in bounds if b - a >= _FEWEST_SHARED_TOKENS}


def _check_dev(train: Corpus, dev: Corpus) -> Iterator[Finding]:
    texts = {text_key(doc.text) for doc in train.docs}
    seen, own = (set[str]().union(*map(_sentences, each.docs)) for each in (train, dev))
    leaked = [dev.name(n) for n, doc in enumerate(dev.docs) if text_key(doc.text) in texts]
    statement = (
        f"{len(leaked)} of the {len(dev.docs)} dev documents are in the training data too"
        f"{f' ({_some(leaked)})' if leaked else ''}, and {len(own & seen)} of their "
        f"{len(own)} longer sentences."
    )
    advice = "That flatters the dev scores. Convert all of the data at once with 'convert --split'."
    yield Finding(
        "overlap", statement, advice if leaked or 50 * len(own & seen) > len(own) else None
    )
    known, tested = train.count_labels(), dev.count_labels()
    if unseen := sorted(tested.keys() - known.keys()):
        statement = f"Only dev has {', '.join(unseen)}, which can never be predicted."
        yield Finding("dev labels", statement, "Move examples to train, or use --label-map.")
    if untested := sorted(known.keys() - tested.keys()):
        statement = f"Dev has no {', '.join(untested)}, so the scores say nothing of them."
        yield Finding("dev labels", statement, "Give dev a larger share: 'convert --shares'.")
