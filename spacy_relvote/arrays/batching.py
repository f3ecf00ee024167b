"""Batches that are bounded by the size of their items as well as by their number."""

from collections.abc import Callable, Iterable, Iterator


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
