"""Training data in the model's terms: the features and targets of each Doc's judged pairs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import get_array_module
from thinc.types import Floats2d, Floats3d

from ..candidates import Candidates
from ..errors import RelvoteError
from ..features.schema import Schema
from ..features.table import Features
from ..labels import EXCLUDED, Classes, Link
from ..ragged import Array
from ..relations import is_annotated
from .gold import Annotation, argument_keys


@dataclass(frozen=True)
class Lesson:
    """Pair `i` of `features` has the target `targets[cases[i]]`; most pairs share a few."""

    features: Features
    cases: Array
    targets: Array


class LessonCache:
    """Keeps each example's lesson for as long as its gold Doc lives and neither Doc changes.

    spaCy copies the predicted Doc for every update, so only the reference can be the key.
    """

    def __init__(self) -> None:
        self._lessons: WeakKeyDictionary[Doc, tuple[int, Lesson | None]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return LessonCache, ()

    def get(
        self, examples: Sequence[Example], make: Callable[[list[Example]], list[Lesson | None]]
    ) -> dict[int, Lesson]:
        """The lessons, by number of the example. Those not kept come from one `make` call."""
        lessons: dict[int, Lesson | None] = {}
        signatures = [_signature(example) for example in examples]
        for number, example in enumerate(examples):
            signature, lesson = self._lessons.get(example.reference, (None, None))
            if signature == signatures[number]:
                lessons[number] = lesson
        annotated = (n for n, example in enumerate(examples) if is_annotated(example.reference))
        if new := [number for number in annotated if number not in lessons]:
            for number, lesson in zip(new, make([examples[n] for n in new]), strict=True):
                lessons[number] = lesson
                self._lessons[examples[number].reference] = signatures[number], lesson
        return {number: each for number, each in sorted(lessons.items()) if each is not None}


def match_gold(
    candidates: Candidates, golds: Sequence[Annotation]
) -> Iterator[list[tuple[frozenset[Link], bool]]]:
    """For each Doc, its pairs' gold links and whether each pair was judged."""
    keys = argument_keys(candidates.arguments)
    for gold, (start, end) in zip(golds, pairwise(candidates.doc_bounds()), strict=True):
        pairs = [(keys[a], keys[b]) for a, b in candidates.pairs[start:end].tolist()]
        yield [(gold.links_from(*pair), not gold.is_unjudged(*pair)) for pair in pairs]


def make_lessons(
    candidates: Candidates,
    blocks: Iterator[Features],
    golds: Sequence[Annotation],
    classes: Classes,
) -> list[Lesson | None]:
    """A lesson for each Doc, or None where it has no judged pair."""
    if not len(candidates.pairs):
        return [None] * len(golds)
    parts = [block.take(np.arange(len(block))) for block in blocks]
    features = Features.concatenate(parts, np.zeros(len(parts), np.int64))
    lessons: list[Lesson | None] = []
    starts = candidates.doc_bounds()
    for doc, (gold, matches) in enumerate(zip(golds, match_gold(candidates, golds), strict=True)):
        kept = [i for i, (links, judged) in enumerate(matches) if judged or links]
        numbers: dict[tuple[frozenset[Link], bool], int] = {}
        cases = [numbers.setdefault(matches[i], len(numbers)) for i in kept]
        # On an unjudged pair, the relations listed are known and no other label is.
        targets = [
            classes.target(links, gold.unjudged_labels if judged else classes.labels)
            for links, judged in numbers
        ]
        if kept:
            own = features.take(starts[doc] + np.array(kept))
            own = replace(own, tokens=own.tokens - candidates.tokens.doc_starts[doc])
            lessons.append(Lesson(own, np.array(cases), np.stack(targets)))
        else:
            lessons.append(None)
    return lessons


def cross_entropy(logits: Floats3d, targets: Floats2d, smoothing: float) -> tuple[float, Floats3d]:
    """The loss summed over (voters, pairs, classes) logits, and its gradient."""
    xp = get_array_module(logits)
    included = targets != EXCLUDED
    shifted = xp.where(included, logits, -1e30)
    shifted -= shifted.max(axis=2, keepdims=True)
    log_probabilities = shifted - xp.log(xp.exp(shifted).sum(axis=2, keepdims=True))
    even = smoothing / included.sum(axis=1, keepdims=True, dtype="float32")
    wanted = ((1 - smoothing) * targets + even) * included
    return -float((wanted * log_probabilities).sum()), xp.exp(log_probabilities) - wanted


def check_example(example: Example, schema: Schema) -> None:
    """Refuse an example that would otherwise train wrongly without a sign."""
    if "DEP" not in schema.annotations and len(example) and example.predicted.has_annotation("DEP"):
        raise RelvoteError(
            "relation_voter was initialised on Docs without a parse, and would ignore the parse "
            "of this one. Initialise it on parsed Docs, such as 'spacy relvote convert' makes."
        )
    if example.predicted[:].end_char != example.reference[:].end_char:
        raise RelvoteError(
            f"The two Docs of the example starting {example.reference[:8].text!r} differ in "
            "whitespace. Relations are matched by character offsets: make both from one text."
        )


def _signature(example: Example) -> int:
    doc = example.predicted
    columns = doc.to_array([ORTH, TAG, POS, DEP, HEAD, SENT_START, ENT_IOB, ENT_TYPE])
    groups = [[(s.start, s.end, s.label) for s in group] for group in doc.spans.values()]
    return hash((columns.tobytes(), repr((groups, doc.user_data, example.reference.user_data))))
