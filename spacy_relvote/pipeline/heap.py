"""Keeping a long run's memory flat on glibc."""

import ctypes
import sys

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None

# Freed pages cost time to get back, so they are returned only this often.
_BATCHES_BETWEEN_TRIMS = 32


class HeapTrimmer:
    """Hands freed memory back to the system now and then.

    torch asks for aligned blocks, whose sizes here differ from batch to batch. glibc reuses
    them so badly that training would otherwise grow by several megabytes a step.
    """

    def __init__(self) -> None:
        self._n_batches = 0

    def count_batch(self) -> None:
        self._n_batches += 1
        if _trim is not None and self._n_batches % _BATCHES_BETWEEN_TRIMS == 0:
            _trim(0)
