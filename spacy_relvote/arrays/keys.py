"""64-bit keys for tuples of integers, and looking them up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Saved models hold keys made with these two odd numbers: they are part of the stored format.
_FIELD_BASE = np.uint64(0x9E3779B97F4A7C15)
ITEM_BASE = np.uint64(0xC2B2AE3D27D4EB4F)


def combine(*fields: Array) -> Array:
    """A uint64 key for each tuple of integers, by a polynomial hash that wraps around."""
    keys = fields[0].astype(np.uint64, copy=False)
    for values in fields[1:]:
        keys = keys * _FIELD_BASE + values.astype(np.uint64, copy=False)
    return keys


def field_weights(n_fields: int) -> list[int]:
    """What `combine` multiplies each field by, before it adds them up."""
    return [pow(int(_FIELD_BASE), n, 2**64) for n in reversed(range(n_fields))]


def find(keys: Array, inventory: Array) -> Array:
    """The place of each key in a sorted inventory, or -1."""
    if not len(inventory):
        return np.full(len(keys), -1)
    places = np.minimum(inventory.searchsorted(keys), len(inventory) - 1)
    return np.where(inventory[places] == keys, places, -1)


def distinct(keys: Array) -> tuple[Array, Array]:
    """A place of each distinct key, in order of key, and each key's number among those.

    `np.unique` gives the first place, for which it needs a stable sort that is far slower.
    """
    order = keys.argsort()
    ranked, is_new = keys[order], np.ones(len(keys), bool)
    is_new[1:] = ranked[1:] != ranked[:-1]
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return order[is_new], numbers


def renumber(values: Array) -> tuple[Array, Array]:
    """The distinct ones of small non-negative `values`, and each value's place among them."""
    present = np.bincount(values) > 0
    return present.nonzero()[0], (present.cumsum() - 1)[values]
