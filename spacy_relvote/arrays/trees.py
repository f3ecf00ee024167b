"""Trees given as an array of parents."""

import numpy as np

from .keys import Array


def follow(links: Array) -> tuple[Array, Array]:
    """Follow each index's link until one points to itself. Returns the ends and the distances."""
    distances = (links != np.arange(len(links))).astype(np.int64)
    # Each round doubles the reach; the bound stops a tree that someone built with a cycle.
    for _ in range(len(links).bit_length()):
        further = distances[links]
        if not further.any():
            break
        distances += further
        links = links[links]
    return links, distances
