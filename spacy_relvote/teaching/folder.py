"""What `teach` writes in its OUTPUT, and what it must not write over."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import RelvoteError
from ..formats.record import Record
from ..io.outputs import write_files
from . import log
from .log import Log

ANSWERS, MODEL = "answers.jsonl", "model-best"


@dataclass(frozen=True)
class Folder:
    path: Path
    teacher: str
    log: Log

    def check_answers(self) -> None:
        path = self.path / ANSWERS
        if path.exists() and _checksum(path.read_bytes()) not in self.log:
            raise RelvoteError(
                f"{path} was changed since 'teach' wrote it, and would be written again. Move it "
                "elsewhere to keep your corrections."
            )

    def write_answers(self, records: Iterable[Record]) -> None:
        self.check_answers()
        named = (
            each.model_copy(update={"meta": {**(each.meta or {}), "teacher": self.teacher}})
            for each in records
        )
        if content := b"".join(each.to_line() for each in named):
            self.log[_checksum(content)] = ANSWERS
            write_files({self.path / ANSWERS: content})

    @contextmanager
    def training(self) -> Iterator[Path]:
        """A folder to train in. Its best model replaces the earlier one if all goes well."""
        work, model = self.path / ".training", self.path / MODEL
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        try:
            yield work
            if model.exists():
                model.rename(work / "earlier")
            (work / MODEL).rename(model)
        finally:
            shutil.rmtree(work)


def check_free(path: Path) -> None:
    if path.is_file():
        raise RelvoteError(f"The output {path} is a file. Name a folder.")
    for name in () if (path / log.NAME).exists() else (MODEL, ANSWERS):
        if (path / name).exists():
            raise RelvoteError(f"{path / name} is not from 'teach'. Name another OUTPUT.")


@contextmanager
def open_folder(path: Path, teacher: str) -> Iterator[Folder]:
    with log.open_log(path, teacher) as opened:
        folder = Folder(path, teacher, opened)
        folder.check_answers()
        yield folder


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
