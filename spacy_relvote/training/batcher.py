"""Training batches that are sized in pairs, as the paper's are."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from spacy.training import Example

from ..arrays.batching import batch_by_size
from ..errors import check_range
from .corpus import N_PAIRS

_SHUFFLED_TOKENS = 300_000


def build_batcher(
    size: int = 50, min_steps: int = 16
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of whole Docs that close once they hold `size` pairs.

    A Doc from another corpus reader counts as one pair. An epoch goes over a small corpus
    again until it has made `min_steps` batches: otherwise training could end before spaCy's
    second evaluation, and keep the untrained model as the best.
    """
    check_range("size", size, 1)
    check_range("min_steps", min_steps, 1)
    return partial(_batch_epoch, size=size, min_steps=min_steps)


def _batch_epoch(
    examples: Iterable[Example], *, size: int, min_steps: int
) -> Iterator[list[Example]]:
    if not isinstance(examples, Sequence):
        # spaCy does not shuffle a corpus that it streams.
        yield from batch_by_size(_shuffled(examples), _count_pairs, size)
        return
    examples, n_steps = list(examples), 0
    while examples and n_steps < min_steps:
        for batch in batch_by_size(examples, _count_pairs, size):
            n_steps += 1
            yield batch
        random.shuffle(examples)


def _shuffled(examples: Iterable[Example]) -> Iterator[Example]:
    for buffer in batch_by_size(examples, len, _SHUFFLED_TOKENS):
        random.shuffle(buffer)
        yield from buffer


def _count_pairs(example: Example) -> int:
    return example.predicted.user_data.get(N_PAIRS, 1)
