"""Running one function over a stream of tasks, in order, in one process or several."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

import torch

from .errors import RelvoteError

Task = TypeVar("Task")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def map_in_order(
    work: Callable[[Task], Result], tasks: Iterable[Task], n_process: int
) -> Iterator[Result]:
    """`work` goes to each process once, so it can hold a pipeline. Few tasks are read ahead."""
    if n_process == 1:
        yield from map(work, tasks)
        return
    pool = ProcessPoolExecutor(n_process, initializer=_start, initargs=(work,))
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(_run, task))
            if len(pending) > 2 * n_process:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise RelvoteError(
            "A worker process was killed, perhaps for want of memory. Lower --n-process."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(task: Any) -> Any:
    return _work(task)
