"""Running one function over a stream of tasks, in order, in one process or several."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any

import torch

from ..errors import RelvoteError

_work: Callable[[Any], Any]


def map_in_order[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], n_process: int
) -> Iterator[Result]:
    """`work` goes to each process once, so it can hold a pipeline. Few tasks are read ahead."""
    if n_process == 1:
        yield from map(work, tasks)
        return
    # multiprocessing's own pickler passes each tensor as a file descriptor, and runs out of them.
    pool = ProcessPoolExecutor(n_process, initializer=_start, initargs=(pickle.dumps(work),))
    try:
        yield from pool.map(_run, tasks, buffersize=2 * n_process + 1)
    except BrokenExecutor as error:
        raise RelvoteError(
            "A worker process was killed, perhaps for want of memory. Lower --n-process."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: bytes) -> None:
    global _work
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _work = pickle.loads(work)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(task: Any) -> Any:
    return _work(task)
