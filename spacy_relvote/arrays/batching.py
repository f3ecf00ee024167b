"""Batches that are bounded by the size of their items as well as by their number."""

from collections.abc import Callable, Iterable, Iterator

from .keys import Array


def batch_by_size[Item](
    items: Iterable[Item], size_of: Callable[[Item], int], size: int, max_items: int | None = None
) -> Iterator[list[Item]]:
    """A batch closes once its items add up to `size`, or number `max_items`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if total >= size or len(batch) == max_items:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def group_by_length(lengths: Array, least: int, most: int) -> Iterator[Array]:
    """Numbers of sequences that can be padded together: into `least` to `most` cells, if alike."""
    order = (-lengths).argsort(kind="stable")
    negated = -lengths[order]
    start = 0
    while start < len(order):
        longest = max(int(-negated[start]), 1)
        alike = int(negated.searchsorted(-0.75 * longest, side="right")) - start
        size = min(max(alike, least // longest), most // longest) or 1
        yield order[start : start + size]
        start += size
