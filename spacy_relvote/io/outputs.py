"""Writing outputs whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..errors import RelvoteError


def write_files(contents: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """Write all the files under temporary names first, so that a failure replaces none."""
    with ExitStack() as stack:
        for path, content in contents.items():
            refuse_folder(path)
            write_chunks(content, stack.enter_context(replacing(path)))


def write_chunks(content: bytes | Iterable[bytes], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise RelvoteError(f"The output {path} is a folder. Name a file.")


@contextmanager
def replacing(path: Path, mark: object = None) -> Iterator[Path]:
    """A hidden name for a file or folder, which takes the place of `path` once it is whole.

    What a killed process left under the same `mark`, by default the process's id, is removed.
    """
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{mark or os.getpid()}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove(partial)
    try:
        yield partial
        if partial.is_file():
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
