"""The files of a corpus, whether given one by one, in a folder or in an archive."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from ..errors import RelvoteError
from .lines import describe_undecoded, find_undecoded
from .settings import Settings

MAX_UNPACKED_BYTES = 2 * 1024**3

_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst")
_COMPRESSED: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)


@dataclass(frozen=True)
class Source:
    """A file, which may be compressed. `name` is what messages call it.

    `find` gives another file on the same disk or in the same archive, if it is there.
    """

    path: PurePath
    name: str
    open_stored: Callable[[], IO[bytes]]
    find: Callable[[PurePath], Source | None] = lambda path: None
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def on_disk(cls, path: Path, settings: Settings | None = None) -> Source:
        def find(other: PurePath) -> Source | None:
            return cls.on_disk(Path(other), settings) if Path(other).is_file() else None

        return cls(path, str(path), lambda: path.open("rb"), find, settings or Settings())

    @classmethod
    def standard_input(cls, settings: Settings) -> Source:
        """It can be opened only once."""
        return cls(PurePath("-"), "standard input", lambda: sys.stdin.buffer, settings=settings)

    @property
    def suffix(self) -> str:
        return content_suffix(self.path)

    def beside(self, suffix: str) -> Source | None:
        """The file of the same name with another suffix, in lower or upper case."""
        lower, upper = (self.path.with_suffix(each) for each in (suffix, suffix.upper()))
        return self.find(lower) or self.find(upper)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.open_stored() as stored:
            if (codec := _COMPRESSED.get(self.path.suffix.lower())) is None:
                yield stored
                return
            try:
                with codec.open(stored) as file:
                    yield file
            except (*_DAMAGE, OSError) as error:
                raise RelvoteError(
                    f"{self.name} is not a whole {self.path.suffix} file ({error})."
                ) from error

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """The text with its own line ends. A BOM outranks `--encoding`.

        Bytes that cannot be decoded are let through, so that they spoil only their own record.
        """
        with self.open() as raw:
            file = io.BufferedReader(raw)  # type: ignore[type-var]
            marked = json.detect_encoding(file.peek(4)[:4])
            encoding = self.settings.encoding if marked == "utf-8" else marked
            try:
                yield io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")
            except UnicodeError as error:
                raise RelvoteError(f"{self.name}: {describe_undecoded(encoding)}.") from error

    def read_start(self) -> str:
        """Enough of the text to recognise its format."""
        with self.open_text() as file:
            return file.read(2**16).replace("\r\n", "\n").replace("\r", "\n")

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return b"".join(self._read_blocks(file))

    def read_raw_text(self) -> str:
        """The text with the line ends that it has."""
        with self.open_text() as file:
            text = "".join(self._read_blocks(file))
        if (offset := find_undecoded(text)) is not None:
            line, fault = (
                text.count("\n", 0, offset) + 1,
                describe_undecoded(self.settings.encoding),
            )
            raise RelvoteError(f"{self.name}, line {line}: {fault}.")
        return text

    def read_text(self) -> str:
        return self.read_raw_text().replace("\r\n", "\n").replace("\r", "\n")

    def _read_blocks[T: (str, bytes)](self, file: IO[T]) -> Iterator[T]:
        size = 0
        while block := file.read(2**20):
            if (size := size + len(block)) > MAX_UNPACKED_BYTES:
                raise RelvoteError(f"{self.name} holds over 2 GB. Split it into several files.")
            yield block


def content_suffix(path: PurePath) -> str:
    """The suffix in lower case, and before that of any compression: `.csv` for `A.CSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def is_collection(path: Path) -> bool:
    return path.is_dir() or is_archive(path)


def is_archive(path: PurePath) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def find_sources(path: Path, member: str | None, settings: Settings) -> list[Source]:
    """The file, or those in the folder or archive. `member` is one file or folder of an archive."""
    if path.is_dir() and member is None:
        return [Source.on_disk(path / name, settings) for name in list_files(path)]
    if member is None and not is_collection(path):
        return [Source.on_disk(path, settings)]
    sources = _unpack(path, settings)
    if member is None:
        return sources
    wanted = f"/{member.strip('/')}"
    files = [each for each in sources if f"/{each.path}".endswith(wanted)]
    inside = [each for each in sources if f"{wanted}/" in f"/{each.path}"]
    if len(files) != 1 and (files or not inside):
        raise RelvoteError(
            f"{path} has {len(files)} files named {member}. Give --member the name or the path "
            "of exactly one, or of a folder."
        )
    return files or inside


def list_files(folder: Path) -> list[PurePath]:
    """The paths below a folder, in order, less the hidden ones."""
    return _visible(each.relative_to(folder) for each in folder.rglob("*") if each.is_file())


def check_md5(path: Path, checksum: str | None) -> None:
    if checksum is not None:
        with path.open("rb") as file:
            found = hashlib.file_digest(
                file, lambda: hashlib.md5(usedforsecurity=False)
            ).hexdigest()
        if found != checksum.lower():
            raise RelvoteError(
                f"{path} has the checksum {found}, not {checksum}. Delete it and fetch it again."
            )


def _visible(paths: Iterable[PurePath]) -> list[PurePath]:
    hidden = (".", "__MACOSX")
    return sorted(path for path in paths if not any(p.startswith(hidden) for p in path.parts))


def _unpack(path: Path, settings: Settings) -> list[Source]:
    """The archive's files, in memory."""
    contents: dict[PurePath, bytes] = {}
    size = 0
    with _opening(path):
        for name, n_bytes, read in _members(path):
            if (size := size + n_bytes) > MAX_UNPACKED_BYTES:
                raise RelvoteError(f"{path} holds over 2 GB. Unpack it, and name the folder.")
            contents[PurePosixPath(name)] = read()

    sources: dict[PurePath, Source] = {}
    for inner in _visible(contents):
        opener = partial(io.BytesIO, contents[inner])
        sources[inner] = Source(inner, f"{path} ({inner})", opener, sources.get, settings)
    return [*sources.values()]


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    if content_suffix(path) in (".tar", ".tgz"):
        with tarfile.open(path) as tar:
            for entry in tar:
                if entry.isfile() and (file := tar.extractfile(entry)):
                    yield entry.name, entry.size, file.read
    else:
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                if not info.is_dir():
                    yield info.filename, info.file_size, partial(archive.read, info)


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, RuntimeError, *_DAMAGE) as error:
        raise RelvoteError(f"{path} is not a whole zip or tar archive ({error}).") from error
