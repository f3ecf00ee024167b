"""Writing outputs whole or not at all."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from .errors import RelvoteError


def write_files(contents: Mapping[Path, bytes | Iterable[bytes]]) -> None:
    """Write all the files under temporary names first, so that a failure replaces none."""
    partial = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in contents}
    try:
        for path, content in contents.items():
            if path.is_dir():
                raise RelvoteError(f"The output {path} is a folder. Name a file.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial[path].open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
        for path in contents:
            partial[path].replace(path)
    finally:
        for path in partial.values():
            if path.exists():
                path.unlink()
