"""From a teacher's answers to the relations that are taught."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from statistics import median_low

import numpy as np

from .pool import Verdict
from .questions import Question

# An answer between these two is neither "no" nor "yes".
NO, YES = 0.2, 0.5
_MOST_STRICT, _FALSE_SHARE, _FEWEST_FALSE = 0.9, 0.9, 20
_SURE, _RARE_MARGIN = 0.95, 0.05
# A rival statement with this answer casts doubt on a "yes".
_RIVAL = 0.3
# A direction is clear if its odds are so many times those of the other.
_CLEAR_ODDS = 2.7
# A label's surest answers are this share of its "yes", and at least so many.
_SUREST_SHARE, _FEWEST_SUREST = 0.25, 5

# A pair's questions with their answers.
Asked = Mapping[Question, float | None]


def judge(asked: Mapping[int, Asked], rare: Iterable[str] = ()) -> dict[int, Verdict]:
    """The verdict on each pair, by number. Of a `rare` label, only a sure "yes" counts."""
    every = [*asked.values()]
    limits = {label: (yes - YES + NO, yes) for label, yes in _find_thresholds(every).items()}
    for label in rare:
        sure = _find_sure(every, label, limits.get(label, (NO, YES))[1])
        limits[label] = sure - _RARE_MARGIN, sure
    exclusive = _find_exclusive(every)
    return {number: _judge_pair(answers, limits, exclusive) for number, answers in asked.items()}


def _judge_pair(
    answers: Asked, limits: Mapping[str, tuple[float, float]], exclusive: Container[tuple[str, str]]
) -> Verdict:
    accepted, tied, is_whole = [], [], None not in answers.values()
    for label, ranked in _by_label(answers):
        no, yes = limits.get(label, (NO, YES))
        best = ranked[0][0]
        rivals = _rivals(answers, ranked[0][1]).items()
        is_confused = any(each >= _RIVAL and (label, name) in exclusive for name, each in rivals)
        # An answer of 1 is no guess: it is a person's, or a chat model's word.
        if best >= yes and (best == 1 or not is_confused):
            sure = [question for answer, question in ranked if answer == 1]
            accepted += sure or [ranked[0][1]]
            if not sure and any(_odds(best) < _CLEAR_ODDS * _odds(each) for each, _ in ranked[1:]):
                tied.append(ranked[0][1])
        elif best > no:
            is_whole = False
    return Verdict(tuple(accepted), is_whole, tuple(tied))


def _odds(answer: float) -> float:
    return answer / (1 - answer)


def _find_thresholds(asked: Sequence[Asked]) -> dict[str, float]:
    """A model agrees to some statements too readily, which shows where it agrees both ways.

    The weaker direction is nearly always false, so a "yes" must be above most of those answers.
    """
    weaker: dict[str, list[float]] = {}
    for answers in asked:
        for label, ranked in _by_label(answers):
            weaker.setdefault(label, []).extend(answer for answer, _ in ranked[1:])
    return {
        label: float(np.quantile(false, _FALSE_SHARE).clip(YES, _MOST_STRICT))
        for label, false in weaker.items()
        if len(false) >= _FEWEST_FALSE
    }


def _find_sure(asked: Sequence[Asked], label: str, yes: float) -> float:
    """Where a relation is rare, a hesitant "yes" is more often a slip than an example.

    The surer half always counts, since a model may never be sure of a statement.
    """
    bests = (ranked[0][0] for each in asked for name, ranked in _by_label(each) if name == label)
    return min(_SURE, median_low([best for best in bests if best >= yes] or [yes]))


def _find_exclusive(asked: Sequence[Asked]) -> set[tuple[str, str]]:
    """Each label with those that the teacher denies where it is surest of that label.

    On a sentence that it cannot read, a model agrees to any statement about the two names. That
    shows where it agrees to two which it otherwise tells apart.
    """
    agreed: dict[str, list[tuple[float, dict[str, float]]]] = {}
    for answers in asked:
        for label, ((best, question), *_) in _by_label(answers):
            if best >= YES:
                agreed.setdefault(label, []).append((best, _rivals(answers, question)))
    exclusive = set()
    for label, found in agreed.items():
        found.sort(key=lambda each: -each[0])
        surest = found[: max(_FEWEST_SUREST, round(_SUREST_SHARE * len(found)))]
        for name in {name for _, rivals in surest for name in rivals}:
            own = [rivals[name] for _, rivals in surest if name in rivals]
            if len(own) >= _FEWEST_SUREST and np.median(own) < _RIVAL:
                exclusive.add((label, name))
    return exclusive


def _rivals(answers: Asked, question: Question) -> dict[str, float]:
    """Each label's highest answer to the pair's other questions. Its own is for the reverse."""
    others = {each: answer for each, answer in answers.items() if each != question}
    return {label: ranked[0][0] for label, ranked in _by_label(others)}


def _by_label(answers: Asked) -> Iterator[tuple[str, list[tuple[float, Question]]]]:
    """Each label's answers, the highest first."""
    by_label: dict[str, list[tuple[float, Question]]] = {}
    for question, answer in answers.items():
        if answer is not None:
            by_label.setdefault(question.label, []).append((answer, question))
    return ((label, sorted(each, reverse=True)) for label, each in by_label.items())
