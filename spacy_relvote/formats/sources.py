"""The files of a corpus, whether given one by one, in a folder or in an archive."""

import hashlib
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from ..errors import RelvoteError

MAX_UNPACKED_BYTES = 2 * 1024**3

_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


@dataclass(frozen=True)
class Source:
    """A file. `name` is what messages call it, and `beside` finds another in its folder."""

    path: PurePath
    name: str
    read_bytes: Callable[[], bytes]
    beside: Callable[[str], Source | None]

    @classmethod
    def on_disk(cls, path: Path) -> Source:
        def beside(suffix: str) -> Source | None:
            other = path.with_suffix(suffix)
            return cls.on_disk(other) if other.is_file() else None

        return cls(path, str(path), path.read_bytes, beside)

    def read_raw_text(self) -> str:
        """The text with the line ends that it has."""
        try:
            return self.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise RelvoteError(
                f"{self.name}, line {line}: not UTF-8. Save the file as UTF-8."
            ) from error

    def read_text(self) -> str:
        return self.read_raw_text().replace("\r\n", "\n").replace("\r", "\n")


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith(_ARCHIVES)


def find_sources(path: Path, member: str | None = None) -> list[Source]:
    """The file, or those in the folder or archive. `member` is one file or folder of an archive."""
    if path.is_dir() and member is None:
        return [Source.on_disk(path / name) for name in list_files(path)]
    if member is None and not is_collection(path):
        return [Source.on_disk(path)]
    sources = _unpack(path)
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
        found = hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
        if found != checksum.lower():
            raise RelvoteError(
                f"{path} has the checksum {found}, not {checksum}. Delete it and fetch it again."
            )


def _visible(paths: Iterable[PurePath]) -> list[PurePath]:
    hidden = (".", "__MACOSX")
    return sorted(path for path in paths if not any(p.startswith(hidden) for p in path.parts))


def _unpack(path: Path) -> list[Source]:
    """The archive's files, in memory."""
    contents: dict[PurePath, bytes] = {}
    size = 0
    with _opening(path):
        for name, n_bytes, read in _members(path):
            if (size := size + n_bytes) > MAX_UNPACKED_BYTES:
                raise RelvoteError(f"{path} holds over 2 GB. Unpack it, and name the folder.")
            contents[PurePosixPath(name)] = read()

    def find(inner: PurePath, suffix: str) -> Source | None:
        return sources.get(inner.with_suffix(suffix))

    sources = {
        inner: Source(
            inner, f"{path} ({inner})", partial(contents.__getitem__, inner), partial(find, inner)
        )
        for inner in _visible(contents)
    }
    return [*sources.values()]


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    if ".tar" in path.suffixes or path.suffix == ".tgz":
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
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError) as error:
        raise RelvoteError(f"{path} is not a whole zip or tar archive ({error}).") from error
