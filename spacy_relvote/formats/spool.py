"""Keeping records on disk, so that memory does not grow with a corpus."""

import os
import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from tempfile import TemporaryFile

_BATCH_SIZE = 256


class Spool[T]:
    """A list that grows at its end, and is then read from its start."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        self._batch: list[T] = []

    def append(self, item: T) -> None:
        self._batch.append(item)
        if len(self._batch) == _BATCH_SIZE:
            self._starts.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(self._batch, self._file)
            self._batch = []

    def __len__(self) -> int:
        return len(self._starts) * _BATCH_SIZE + len(self._batch)

    def __iter__(self) -> Iterator[T]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
        yield from self._batch


class Groups[T]:
    """Items with the same key together, in the order in which the keys first came.

    An item without a key stands alone.
    """

    def __init__(self, items: Iterable[tuple[bytes | None, T]]) -> None:
        # A database without a name is a temporary file.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.executescript("""
            CREATE TABLE items (key BLOB, item BLOB);
            CREATE TABLE places (first INTEGER, own INTEGER, PRIMARY KEY (first, own))
            WITHOUT ROWID;
        """)
        pickled = ((key, pickle.dumps(item)) for key, item in items)
        self._database.executemany("INSERT INTO items VALUES (?, ?)", pickled)
        self._database.execute("""
            INSERT INTO places
            SELECT MIN(rowid) OVER (PARTITION BY COALESCE(key, rowid)), rowid
            FROM items ORDER BY 1, 2
        """)

    def __iter__(self) -> Iterator[list[T]]:
        query = "SELECT first, item FROM places JOIN items ON items.rowid = own ORDER BY first, own"
        with closing(self._database.execute(query)) as rows:
            for _, group in groupby(rows, itemgetter(0)):
                yield [pickle.loads(item) for _, item in group]
