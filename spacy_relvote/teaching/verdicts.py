"""From a teacher's answers to the relations that are taught."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from .pool import Verdict
from .questions import Question

# An answer between these two is neither "no" nor "yes".
NO, YES = 0.2, 0.5
_MOST_STRICT, _FALSE_SHARE, _FEWEST_FALSE = 0.9, 0.9, 20

# A pair's questions with their answers.
Asked = Mapping[Question, float | None]


def judge(asked: Mapping[int, Asked]) -> dict[int, Verdict]:
    """The verdict on each pair, by number."""
    least = _find_thresholds([*asked.values()])
    return {number: _judge_pair(answers, least) for number, answers in asked.items()}


def _judge_pair(answers: Asked, least: Mapping[str, float]) -> Verdict:
    accepted, is_whole = [], None not in answers.values()
    for label, ranked in _by_label(answers):
        yes = least.get(label, YES)
        best = ranked[0][0]
        if best >= yes:
            # A model that is unsure of the direction says yes to both, and more to the right one.
            accepted += [question for answer, question in ranked if answer == best]
        elif best > NO + yes - YES:
            is_whole = False
    return Verdict(tuple(accepted), is_whole)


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


def _by_label(answers: Asked) -> Iterator[tuple[str, list[tuple[float, Question]]]]:
    """Each label's answers, the highest first."""
    by_label: dict[str, list[tuple[float, Question]]] = {}
    for question, answer in answers.items():
        if answer is not None:
            by_label.setdefault(question.label, []).append((answer, question))
    return ((label, sorted(each, reverse=True)) for label, each in by_label.items())
