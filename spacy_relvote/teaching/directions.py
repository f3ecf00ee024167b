"""The direction of a relation that the teacher accepts both ways."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from .committee import Committee
from .pool import Pool, Verdict

# With fewer examples whose direction is clear, the committee knows no better than the teacher.
_FEWEST_CLEAR = 10


def settle_directions(
    pool: Pool, verdicts: dict[int, Verdict], train: Callable[[dict[int, Verdict]], Committee]
) -> dict[int, Verdict]:
    """A committee learns from the clear answers, and turns each tied one its own way."""
    clear = {
        number: Verdict(tuple(q for q in each.accepted if q not in each.tied), False)
        for number, each in verdicts.items()
        if each.tied
    }
    clear = verdicts | clear
    counts = Counter(question.label for each in clear.values() for question in each.accepted)
    settled = dict(verdicts)
    labels = {question.label for each in verdicts.values() for question in each.tied}
    if not (labels := {label for label in labels if counts[label] >= _FEWEST_CLEAR}):
        return settled
    committee = train(clear)
    for label in sorted(labels):
        leans = {n: q for n, each in verdicts.items() for q in each.tied if q.label == label}
        turned = {n: q._replace(head=q.tail, tail=q.head) for n, q in leans.items()}
        for_lean, for_turned = (
            committee.vote(pool, [pool.pairs[n]._replace(questions=(q,)) for n, q in way.items()])
            for way in (leans, turned)
        )
        for number in np.compress((for_turned - for_lean).sum(axis=(0, 2)) > 0, [*leans]).tolist():
            accepted = (turned[number] if q.label == label else q for q in settled[number].accepted)
            settled[number] = settled[number]._replace(accepted=tuple(accepted))
    return settled
