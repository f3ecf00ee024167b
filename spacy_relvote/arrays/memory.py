"""Keeping a long run's memory flat on glibc."""

import ctypes
import sys
from itertools import count

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None

# Freed pages cost time to get back, so they are returned only this often.
_BATCHES_BETWEEN_TRIMS = 32
_batch_numbers = count(1)


def trim_periodically() -> None:
    """Hand freed memory back to the system now and then.

    torch asks for aligned blocks, whose sizes here differ from batch to batch. glibc reuses
    them so badly that training would otherwise grow by several megabytes a step.
    """
    if _trim is not None and next(_batch_numbers) % _BATCHES_BETWEEN_TRIMS == 0:
        _trim(0)
