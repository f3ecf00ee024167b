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


def find(keys: Array, inventory: Array) -> Array:
    """The place of each key in a sorted inventory, or -1."""
    if not len(inventory):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(inventory, keys), len(inventory) - 1)
    return np.where(inventory[places] == keys, places, -1)
