"""Reading a corpus file in any format, and writing outputs whole or not at all."""

import hashlib
import io
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ..errors import RelvoteError
from . import ace, jsonl, semeval, spert
from .record import Record

# The formats that are one text. ACE is a tree of files.
_TEXT_FORMATS = {"jsonl": jsonl, "semeval": semeval, "spert": spert}
FORMATS = ("ace", *_TEXT_FORMATS)


def read_records(
    path: Path, *, format: str | None = None, member: str | None = None, checksum: str | None = None
) -> list[Record]:
    """Read a file, the `member` of a zip archive, or a folder of ACE documents."""
    if format is not None and format not in FORMATS:
        raise RelvoteError(f"There is no format '{format}'. Use one of {', '.join(FORMATS)}.")
    if format == "ace" or (format is None and ace.recognises(path)):
        if member is not None or checksum is not None:
            raise RelvoteError(
                f"{path} is read as ACE, which has several files. Name an unpacked folder, "
                "without --member or --checksum."
            )
        return list(ace.read(path))
    text, source = read_text(path, member=member, checksum=checksum)
    recognised = (name for name, each in _TEXT_FORMATS.items() if each.recognises(text))
    format = format or next(recognised, None)
    if format is None:
        raise RelvoteError(
            f"{source} is not in a format that can be recognised: jsonl (one JSON object a line), "
            "semeval, spert or ace (a folder or an .apf.xml file). Name one with --format to see "
            "where the file departs from it."
        )
    return list(_TEXT_FORMATS[format].read(text, source))


def read_text(
    path: Path, *, member: str | None = None, checksum: str | None = None
) -> tuple[str, str]:
    """The text, and the words that name it in a message. `checksum` is the whole file's MD5."""
    content = path.read_bytes()
    if checksum is not None:
        found = hashlib.md5(content, usedforsecurity=False).hexdigest()
        if found != checksum.lower():
            raise RelvoteError(
                f"{path} has the checksum {found}, not {checksum}. Delete it and fetch it again."
            )
    source = str(path)
    if member is not None:
        content, source = _unzip(path, content, member), f"{path} ({member})"
    elif zipfile.is_zipfile(io.BytesIO(content)):
        raise RelvoteError(f"{path} is a zip archive. Name the file in it with --member.")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise RelvoteError(f"{source}, line {line}: not UTF-8. Save the file as UTF-8.") from error
    if not text.strip():
        raise RelvoteError(f"{source} is empty.")
    return text, source


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write all the files under temporary names first, so that a failure replaces none."""
    partial = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in contents}
    try:
        for path, content in contents.items():
            if path.is_dir():
                raise RelvoteError(f"The output {path} is a folder. Name a file.")
            path.parent.mkdir(parents=True, exist_ok=True)
            partial[path].write_bytes(content)
        for path in contents:
            partial[path].replace(path)
    finally:
        for path in partial.values():
            if path.exists():
                path.unlink()


def _unzip(path: Path, content: bytes, member: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            matches = [name for name in archive.namelist() if f"/{name}".endswith(f"/{member}")]
            if len(matches) != 1:
                raise RelvoteError(
                    f"{path} has {len(matches)} files named {member}. Give --member the name or "
                    "the path of exactly one."
                )
            return archive.read(matches[0])
    except zipfile.BadZipFile as error:
        raise RelvoteError(f"{path} is not a whole zip archive ({error}).") from error
