"""Keeping an object in a process of its own, so that the memory measured there is its alone."""

import multiprocessing
import os
import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

# Numerical libraries read these once, when they are imported.
_THREAD_VARIABLES = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "BLIS", "RAYON")]

# Takes the name of a method and its arguments, and waits for the result.
Remote = Callable[..., Any]

_resident: object = None


@contextmanager
def in_process(build: Callable[..., object], *arguments: object, threads: int) -> Iterator[Remote]:
    """Build an object in a new interpreter, which sleeps between calls."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with patch.dict(os.environ, dict.fromkeys(_THREAD_VARIABLES, str(threads))):
            pool.submit(_build, build, *arguments).result()
        yield lambda *call: pool.submit(_call, *call).result()


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    status = Path("/proc/self/status")
    # On Linux `ru_maxrss` starts from the parent's figure, so it is only the fallback.
    for line in status.read_text().splitlines() if status.exists() else ():
        if line.startswith("VmHWM:"):
            return 1024 * int(line.split()[1])
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _build(build: Callable[..., object], *arguments: object) -> None:
    global _resident
    # Standard output is for the tables, and some systems print as they go.
    os.dup2(2, 1)
    _resident = build(*arguments)


def _call(method: str, *arguments: object) -> object:
    return getattr(_resident, method)(*arguments)
