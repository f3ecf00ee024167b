"""The file in which `extract` keeps each finished batch, until the output can be written whole.

It is a run of frames, each a length, a checksum and a msgpack map. The first holds the settings.
A frame that a kill or a full disk cut short fails its check, and is the end.
"""

import errno
import os
import struct
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import srsly

from ..errors import RelvoteError

SUFFIX = ".partial"

_VERSION = 1
_HEADER = struct.Struct("<QI")


class Journal:
    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._file, self.path = file, path

    def start(self, settings: dict[str, Any], *, resume: bool) -> None:
        """Keep the whole frames of an earlier run with these settings, or begin again."""
        settings = {"version": _VERSION, **settings}
        earlier = next(self._frames(), None) if resume else None
        if earlier is None:
            self.clear()
            self.append(settings)
        elif changed := [name for name in settings if earlier.get(name) != settings[name]]:
            raise RelvoteError(
                f"The run in {self.path} had another {changed[0]}. Resume it as it was, or leave "
                "out --resume to begin again."
            )
        else:
            self._file.truncate(max(self._file.tell() for _ in self._frames()))

    def clear(self) -> None:
        self._file.truncate(0)

    def append(self, frame: dict[str, Any]) -> None:
        content = srsly.msgpack_dumps(frame)
        self._file.write(_HEADER.pack(len(content), zlib.crc32(content)) + content)
        self._file.flush()

    def batches(self) -> Iterator[dict[str, Any]]:
        frames = self._frames()
        next(frames, None)
        return frames

    def _frames(self) -> Iterator[dict[str, Any]]:
        size = self._file.seek(0, 2)
        self._file.seek(0)
        while len(header := self._file.read(_HEADER.size)) == _HEADER.size:
            length, checksum = _HEADER.unpack(header)
            content = self._file.read(min(length, size))
            if not content or zlib.crc32(content) != checksum:
                return
            yield srsly.msgpack_loads(content)


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    """The journal is removed after a run that succeeds, or that fails with nothing to resume."""
    path = output.with_name(output.name + SUFFIX)
    path.parent.mkdir(parents=True, exist_ok=True)
    with _explaining_no_room(output), path.open("a+b") as file:
        _lock(file, output)
        journal, is_needed = Journal(file, path), False
        try:
            yield journal
        except BaseException:
            is_needed = True
            is_needed = any(journal.batches())
            raise
        finally:
            if not is_needed:
                if sys.platform == "win32":
                    file.close()
                path.unlink()


@contextmanager
def _explaining_no_room(output: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise RelvoteError(
            f"Cannot write {output}: {os.strerror(error.errno)}. Make room, and run the command "
            "again with --resume."
        ) from error


def _lock(file: IO[bytes], output: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            raise RelvoteError(f"Another run is writing {output}. Wait for it to end.") from None
