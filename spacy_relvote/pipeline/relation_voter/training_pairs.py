"""Training data in the model's terms: the features and targets of each Doc's judged pairs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.training import Example

from ...annotation.relations import is_annotated
from ...errors import RelvoteError
from ...features.schema import Schema
from ...features.table import Features
from ...pairs.candidates import Candidates
from ...pairs.gold_facts import BagTargets
from ...pairs.targets import Targets


class TrainingPairs(NamedTuple):
    features: Features
    targets: Targets | BagTargets


class TrainingPairsCache:
    """Keeps each example's pairs for as long as its gold Doc lives and neither Doc changes.

    spaCy copies the predicted Doc for every update, so only the reference can be the key.
    """

    def __init__(self) -> None:
        self._kept: WeakKeyDictionary[Doc, tuple[int, TrainingPairs | None]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return TrainingPairsCache, ()

    def get(
        self,
        examples: Sequence[Example],
        make: Callable[[list[Example]], list[TrainingPairs | None]],
    ) -> dict[int, TrainingPairs]:
        """The pairs, by number of the example. Those not kept come from one `make` call."""
        found: dict[int, TrainingPairs | None] = {}
        signatures = [_signature(example) for example in examples]
        for number, example in enumerate(examples):
            signature, pairs = self._kept.get(example.reference, (None, None))
            if signature == signatures[number]:
                found[number] = pairs
        annotated = (n for n, example in enumerate(examples) if is_annotated(example.reference))
        if new := [number for number in annotated if number not in found]:
            for number, pairs in zip(new, make([examples[n] for n in new]), strict=True):
                found[number] = pairs
                self._kept[examples[number].reference] = signatures[number], pairs
        return {number: each for number, each in sorted(found.items()) if each is not None}


def make_training_pairs(
    candidates: Candidates,
    blocks: Iterator[Features],
    targets: Iterable[Targets | BagTargets | None],
) -> list[TrainingPairs | None]:
    """Join each Doc's targets to their features, whose tokens then count in the Doc as it is."""
    if not len(candidates.pairs):
        return [None] * len(candidates.docs)
    parts = [block.take(np.arange(len(block))) for block in blocks]
    features = Features.concatenate(parts, np.zeros(len(parts), np.int64))

    def join(own: Targets | BagTargets, start: int) -> TrainingPairs:
        taken = features.take(own.pairs)
        return TrainingPairs(
            replace(taken, tokens=candidates.tokens.sources[taken.tokens] - start), own
        )

    starts = candidates.tokens.source_starts[:-1].tolist()
    return [own and join(own, start) for own, start in zip(targets, starts, strict=True)]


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
