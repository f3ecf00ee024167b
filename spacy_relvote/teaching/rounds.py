"""The rounds: ask the teacher, train the committee, and ask next where it is in doubt."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc
from thinc.api import Config

from ..arrays.keys import Array
from .background import find_backgrounds, presume_unrelated
from .committee import Committee
from .directions import settle_directions
from .pool import Pool, Verdict
from .questions import Answers, Question
from .selection import choose, rank, score_doubt
from .verdicts import judge

# Each round adds this share to the answers, so that the time for training stays in proportion.
_GROWTH = 0.4
# The committee votes on no more pairs in a round: the most relevant, and as many others.
_MOST_VOTED = 30_000
# A label's words guide the questions until it has this many examples.
_ENOUGH_EXAMPLES = 100
# One pair in about so many is taken at random, which shows the committee ordinary text.
_RANDOM = 6


@dataclass
class Rounds:
    """`relevance` is (pairs, labels). `examples` are gold Docs that cost no question."""

    pool: Pool
    answers: Answers
    relevance: Array
    examples: Sequence[Doc]
    config: Config
    seed: int

    def __post_init__(self) -> None:
        labels, pairs = [*self.pool.schema], self.pool.pairs
        self._fits = np.zeros_like(self.relevance, bool)
        for number, pair in enumerate(pairs):
            self._fits[number, [labels.index(each.label) for each in pair.questions]] = True
        self._begun = {
            n for n, p in enumerate(pairs) if any(q in self.answers for q in p.questions)
        }

    def count_answers(self, least: float = 0.0) -> int:
        asked = (question for question in self._questions() if question in self.answers)
        return len({each.key for each in asked if (self.answers.get(each) or 0.0) >= least})

    def judge(self, rare: Iterable[str] = ()) -> dict[int, Verdict]:
        """The verdicts on the pairs that have an answer."""
        answers, asked = self.answers, {}
        for number in self._begun:
            questions = self.pool.pairs[number].questions
            if any(question in answers for question in questions):
                asked[number] = {q: answers.get(q) for q in questions}
        return judge(asked, rare)

    def conclude(self) -> dict[int, Verdict]:
        """The last verdicts, when it is known which labels are rare."""
        labels = [*self.pool.schema]
        return self.judge(find_backgrounds(labels, self.relevance, self._fits, self.judge()))

    def settle(self, verdicts: dict[int, Verdict]) -> dict[int, Verdict]:
        rng = np.random.default_rng(self.seed)
        return settle_directions(
            self.pool, verdicts, lambda clear: Committee(self.config, self.golds(clear), rng)
        )

    def presume(self, verdicts: dict[int, Verdict]) -> dict[int, Verdict]:
        rng, labels = np.random.default_rng(self.seed), [*self.pool.schema]
        return presume_unrelated(labels, self.relevance, self._fits, verdicts, rng)

    def golds(self, verdicts: dict[int, Verdict]) -> list[Doc]:
        """The examples, and each sentence that has a verdict with what is known of it."""
        return [*self.examples, *self.pool.annotate(verdicts).values()]

    def plan(self, budget: int, round_size: int) -> Iterator[list[Question]]:
        """Each round's questions, which are to be answered before the next is planned."""
        while (left := budget - (n_answers := self.count_answers())) > 0:
            # A run that was stopped, or a new label, leaves pairs with some questions open.
            if not (questions := self._open(self._questions())):
                size = max(round_size, round(_GROWTH * n_answers))
                size = max(size, *(len(pair.questions) for pair in self.pool.pairs))
                rng = np.random.default_rng([self.seed, n_answers])
                unasked = np.setdiff1d(np.arange(len(self.pool.pairs)), [*self._begun])
                rankings = self.rank(rng.permutation(unasked), rng)
                chosen = choose(self.pool.pairs, rankings, left if left < 1.3 * size else size)
                self._begun.update(chosen)
                questions = self._open(q for n in chosen for q in self.pool.pairs[n].questions)
            if not questions:
                return
            yield questions[:left]

    def _questions(self) -> Iterator[Question]:
        return (q for number in sorted(self._begun) for q in self.pool.pairs[number].questions)

    def _open(self, questions: Iterator[Question]) -> list[Question]:
        return [*{each.key: each for each in questions if each not in self.answers}.values()]

    def rank(self, left: Array, rng: np.random.Generator) -> list[list[int]]:
        """The shuffled pairs that are `left`, in the order of each reason to ask about them."""
        verdicts = self.judge()
        found = Counter(each.label for verdict in verdicts.values() for each in verdict.accepted)
        # Without vectors, most pairs have no relevance at all.
        relevance = (self.relevance[left] + 1e-3) * self._fits[left]
        rankings = [
            rank(relevance[:, column], left)
            for column, label in enumerate(self.pool.schema)
            if found[label] < _ENOUGH_EXAMPLES
        ]
        if found and len(left):
            voted = np.union1d(
                left[: _MOST_VOTED // 2], rank(relevance.max(axis=1), left)[: _MOST_VOTED // 2]
            )
            committee = Committee(self.config, self.golds(verdicts), rng)
            doubt = score_doubt(committee.vote(self.pool, [self.pool.pairs[n] for n in voted]))
            rankings += 2 * [rank(column, voted) for column in doubt.T]
        n_random = max(1, round(len(rankings) / (_RANDOM - 1)))
        return [*rankings, *n_random * [left.tolist()]]
