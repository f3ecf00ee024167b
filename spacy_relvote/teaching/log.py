"""The file that keeps each answer as it arrives, so that none is asked for twice.

Its first line names the teacher. Each other is a key and its value, or a key that is taken back.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import RelvoteError, check_version
from ..extraction.journal import _lock

NAME = "teacher.log"

_VERSION = 1


class Log:
    def __init__(self, file: IO[bytes], path: Path, teacher: str) -> None:
        self._file, self._values = file, dict[str, Any]()
        own = {"version": _VERSION, "teacher": teacher}
        file.seek(0)
        # What follows the last line's end was cut short by a kill or a full disk.
        *lines, rest = file.read().split(b"\n")
        try:
            header, *entries = [*map(json.loads, lines)] or [own]
            version, earlier = header["version"], header["teacher"]
            for key, *value in entries:
                if value:
                    self._values[key] = value[0]
                else:
                    self._values.pop(key, None)
        except (ValueError, KeyError, TypeError) as error:
            raise RelvoteError(f"{path} is damaged. Restore it, or name another OUTPUT.") from error
        check_version(version, _VERSION, str(path))
        if entries and earlier != teacher:
            raise RelvoteError(
                f"{path.parent} has the answers of {earlier}, and this teacher is {teacher}. Go "
                "on with the same --teacher, or name another OUTPUT."
            )
        file.truncate(file.tell() - len(rest) if entries else 0)
        if not entries:
            self._append(own)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._append([key, value])
        self._values[key] = value

    def __delitem__(self, key: str) -> None:
        self._append([key])
        del self._values[key]

    def _append(self, entry: object) -> None:
        self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        self._file.flush()


@contextmanager
def open_log(folder: Path, teacher: str) -> Iterator[Log]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / NAME).open("a+b") as file:
        _lock(file, folder)
        yield Log(file, folder / NAME, teacher)
