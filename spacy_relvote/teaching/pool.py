"""The pairs that a teacher may be asked about, and the sentences that they are in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..annotation.arguments import extent_and_type, get_arguments
from ..annotation.relations import Relation, set_relations, set_unjudged
from ..pairs.generator import CandidateGenerator
from ..pairs.suggester import build_sentence_pairs
from .questions import Question
from .schema import Schema, entity_types

# A longer sentence is a table or a list, which no teacher reads well.
MOST_TOKENS = 200
# The sentences without a pair that are kept for an entity tagger to learn from.
_SPARE_TOKENS = 30_000

# A pair's sentence, and the extent and type of each of its spans, the lesser first.
PairKey = tuple[int, tuple[int, int, int], tuple[int, int, int]]


class Pair(NamedTuple):
    """`questions` has one for each label and direction that fit the types."""

    sentence: int
    first: Span
    second: Span
    questions: tuple[Question, ...]

    @property
    def key(self) -> PairKey:
        return pair_key(self.sentence, self.first, self.second)

    def ends(self, question: Question) -> tuple[Span, Span]:
        """The head and the tail."""
        is_forward = question.head == (self.first.start_char, self.first.end_char)
        return (self.first, self.second) if is_forward else (self.second, self.first)


class Verdict(NamedTuple):
    """The questions whose answer is yes. If `is_whole`, the pair has no other relation.

    `tied` has those of them whose reverse got nearly the same answer.
    """

    accepted: tuple[Question, ...]
    is_whole: bool
    tied: tuple[Question, ...] = ()


@dataclass
class Pool:
    schema: Schema
    sentences: list[Doc] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    spare: list[Doc] = field(default_factory=list)
    n_too_long: int = 0

    def add(self, sentences: Iterable[Doc]) -> None:
        """A sentence that is repeated counts once."""
        generator = CandidateGenerator(build_sentence_pairs(), None, {})
        types, n_spare = entity_types(self.schema), 0
        for batch in minibatch(self._distinct(sentences), 1000):
            candidates, _ = generator(batch, [], types)
            spans, owners = candidates.arguments.spans, candidates.arguments.docs.tolist()
            by_doc: list[list[tuple[Span, Span]]] = [[] for _ in batch]
            for first, second in candidates.pairs.tolist():
                by_doc[owners[first]].append((spans[first], spans[second]))
            for doc, ends in zip(batch, by_doc, strict=True):
                if pairs := [*self._make_pairs(doc.text.rstrip(), ends)]:
                    self.pairs += pairs
                    self.sentences.append(doc)
                elif n_spare < _SPARE_TOKENS:
                    n_spare += len(doc)
                    self.spare.append(doc)

    def annotate(self, verdicts: dict[int, Verdict]) -> dict[int, Doc]:
        """Copies of the sentences of these pairs, by number. Every other pair is unjudged."""
        by_sentence: dict[int, list[tuple[Pair, Verdict]]] = {}
        for number, verdict in sorted(verdicts.items()):
            pair = self.pairs[number]
            by_sentence.setdefault(pair.sentence, []).append((pair, verdict))
        return {n: self.label(self.sentences[n], each) for n, each in by_sentence.items()}

    def label(self, sentence: Doc, verdicts: Sequence[tuple[Pair, Verdict]] = ()) -> Doc:
        doc = sentence.copy()
        spans = {extent_and_type(span): span for span in get_arguments(doc, None)}
        relations = []
        for pair, verdict in verdicts:
            for question in verdict.accepted:
                head, tail = (spans[extent_and_type(span)] for span in pair.ends(question))
                symmetric = self.schema[question.label].symmetric
                relations.append(Relation(head, tail, question.label, symmetric=symmetric))
        set_relations(doc, relations)
        judged = {pair.key[1:] for pair, verdict in verdicts if verdict.is_whole}
        others = (each for each in combinations(sorted(spans), 2) if each not in judged)
        set_unjudged(doc, pairs=[(spans[first], spans[second]) for first, second in others])
        return doc

    def _distinct(self, sentences: Iterable[Doc]) -> Iterator[Doc]:
        seen = set()
        for doc in sentences:
            key = hash((doc.text.rstrip(), *map(extent_and_type, get_arguments(doc, None))))
            if len(doc) > MOST_TOKENS:
                self.n_too_long += 1
            elif key not in seen and len(doc):
                seen.add(key)
                yield doc

    def _make_pairs(self, text: str, ends: Sequence[tuple[Span, Span]]) -> Iterator[Pair]:
        """Of the pairs with the same two names, only the nearest: a statement fits them all."""
        nearest: dict[frozenset[tuple[str, int]], tuple[Span, Span]] = {}
        for first, second in sorted(ends, key=lambda pair: pair[1].start - pair[0].end):
            if first.text != second.text:
                names = frozenset((span.text, span.label) for span in (first, second))
                nearest.setdefault(names, (first, second))
        for first, second in nearest.values():
            if questions := tuple(self._make_questions(text, first, second)):
                yield Pair(len(self.sentences), first, second, questions)

    def _make_questions(self, text: str, first: Span, second: Span) -> Iterator[Question]:
        for label, definition in self.schema.items():
            orders = [(first, second), (second, first)]
            fitting = [(h, t) for h, t in orders if definition.fits(h.label_, t.label_)]
            for ends in fitting[:1] if definition.symmetric else fitting:
                head, tail = ((span.start_char, span.end_char) for span in ends)
                yield Question(text, head, tail, label, definition.says)


def pair_key(sentence: int, one: Span, other: Span) -> PairKey:
    first, second = sorted(map(extent_and_type, (one, other)))
    return sentence, first, second
