"""A question, the answers so far, and what a teacher does with them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

from tqdm import tqdm

from ..formats.record import Extent
from .log import Log
from .schema import PLACEHOLDER


class Question(NamedTuple):
    """Does the `sentence` say one of the things in `says`, of this `head` and this `tail`?"""

    sentence: str
    head: Extent
    tail: Extent
    label: str
    says: tuple[str, ...]

    @property
    def key(self) -> str:
        """The label's name is no part of it, since no teacher sees that."""
        return make_key((self.sentence, self.head, self.tail, self.says))

    @property
    def premise(self) -> str:
        return one_line(self.sentence)

    @property
    def statements(self) -> list[str]:
        extents = {"head": self.head, "tail": self.tail}
        names = {role: one_line(self.sentence[slice(*each)]) for role, each in extents.items()}
        return [PLACEHOLDER.sub(lambda match: names[match[1]], each) for each in self.says]


@dataclass
class Answers:
    """An answer is the probability of "yes", or None if the teacher would not say."""

    log: Log
    # It counts the answers.
    bar: tqdm = field(default_factory=partial(tqdm, disable=True))

    def __contains__(self, question: Question) -> bool:
        return question.key in self.log

    def get(self, question: Question) -> float | None:
        return self.log[question.key] if question in self else None

    def __setitem__(self, question: Question, answer: float | None) -> None:
        self.log[question.key] = answer
        self.bar.update(1)

    def __delitem__(self, question: Question) -> None:
        del self.log[question.key]
        self.bar.update(-1)


class Teacher(Protocol):
    # The fewest questions between two trainings of the committee.
    round_size: int

    def ask(self, questions: Sequence[Question], answers: Answers) -> None:
        """Enter each answer as soon as it is known."""


class Enough(Exception):
    """The teacher will answer no more, and the pipeline is to be trained on what there is."""


def make_key(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()


def one_line(text: str) -> str:
    return " ".join(text.split())
