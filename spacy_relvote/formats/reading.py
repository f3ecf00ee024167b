"""Reading a corpus in any format: recognising each file, and settling its documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ..errors import RelvoteError
from .copies import Copies
from .draft import Draft, try_reading
from .fields import check_roles
from .habits import Habits
from .labels import Labels
from .ledger import DOCUMENTS, FILES, Ledger
from .readers import FORMATS, JSON_READERS, READERS, ace, inception
from .recognition import explain_unread, recognise_among_others, require_format
from .record import Record, error_context
from .rows import read_objects
from .settings import Ambiguity, Settings
from .sources import Source, check_md5, find_sources, is_collection
from .validation import drop_document, validate_draft

Drafts = Callable[[], Iterator[tuple[str, Draft]]]


@dataclass
class Reader:
    """`exclude` gives the reason to leave a document out, if there is one."""

    format: str | None = None
    labels: Labels = field(default_factory=Labels)
    exclude: Callable[[Draft], str | None] = lambda draft: None
    settings: Settings = field(default_factory=Settings)
    skip_bad: bool = False
    ledger: Ledger = field(default_factory=Ledger)
    files: set[str] = field(default_factory=set)
    _groups: dict[str, _Group] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise RelvoteError(
                f"There is no format '{self.format}'. Use one of {', '.join(FORMATS)}."
            )

    def read(
        self, paths: Sequence[Path], *, member: str | None = None, checksum: str | None = None
    ) -> Iterator[Record]:
        # One file may hold the evidence for another, so all are found first.
        for drafts in [each for path in paths for each in self._open(path, member, checksum)]:
            yield from self._settle(drafts)

    def _settle(self, drafts: Drafts) -> Iterator[Record]:
        habits = Habits(partial(_without_places, drafts), self.labels, self.settings.ends)
        for place, draft in _ending_at_fault(drafts):
            if draft.fault is not None:
                self._skip(draft.fault)
            elif reason := draft.loss or self.exclude(draft):
                drop_document(draft, place, reason, self.labels, self.ledger)
            else:
                try:
                    with error_context(place):
                        record = validate_draft(draft, place, habits, self.ledger)
                except Ambiguity:
                    raise
                except RelvoteError as error:
                    self._skip(str(error))
                else:
                    yield record
        if habits.cuts_words():
            self.ledger.warn(
                f"Most spans begin or end inside a word, in the file of {place}. Check that its "
                "offsets count characters from 0."
            )

    def _skip(self, fault: str) -> None:
        if not self.skip_bad:
            raise RelvoteError(f"{fault} To leave out what cannot be read, add --skip-bad.")
        self.ledger.drop(DOCUMENTS, fault.removesuffix("."), "it cannot be read")

    def _open(self, path: Path, member: str | None, checksum: str | None) -> Iterator[Drafts]:
        if self.format == "ace" or (self.format is None and ace.recognises(path)):
            if member is not None or checksum is not None:
                raise RelvoteError(
                    f"{path} is read as ACE, which has several files. Name an unpacked folder, "
                    "without --member or --checksum."
                )
            self.ledger.formats["ace"] += 1
            yield partial(ace.read, path, self.settings)
            return
        check_md5(path, checksum)
        sources = find_sources(path, member, self.settings)
        if not is_collection(path) or (member is not None and len(sources) == 1):
            yield from self._open_file(sources[0], self.format or require_format(sources[0]))
            return
        others = inception.find_other_files(sources)
        found = [(s, None if s.name in others else recognise_among_others(s)) for s in sources]
        # Beside an export, a .spacy file or a table is what an earlier command made of it.
        names = {name for _, name in found if name and self.format in (None, name)}
        names = names - {"docbin", "table"} or names - {"docbin"} or names
        if not names:
            reasons = [f"{s.name}: {why}." for s in sources if (why := explain_unread(s))]
            raise RelvoteError(
                f"{path} has no file in {self.format or 'a format that can be recognised'}. "
                + " ".join(reasons[:5] or ["Name one of its files to see why."])
            )
        for source, name in found:
            if name is not None and name in names:
                yield from self._open_file(source, name)
            elif any(_is_config(source, each) for each in names):
                self.ledger.keep(FILES)
            else:
                reason = f"it is {name}, not the format read" if name else "it is not a corpus"
                self.ledger.drop(
                    FILES, source.name, others.get(source.name, explain_unread(source) or reason)
                )

    def _open_file(self, source: Source, format: str) -> Iterator[Drafts]:
        # Either of a brat document's two files stands for it.
        source = (format == "brat" and source.beside(".ann")) or source
        identity = str(source.path.resolve()) if isinstance(source.path, Path) else source.name
        if identity not in self.files:
            check_roles(self.settings.fields, getattr(READERS[format], "ROLES", ()))
            self.files.add(identity)
            self.ledger.formats[format] += 1
            self.ledger.keep(FILES)
            yield self._groups.setdefault(format, _Group(format)).add(source)


@dataclass
class _Group:
    """The files in one format."""

    format: str
    sources: list[Source] = field(default_factory=list)

    def add(self, source: Source) -> Drafts:
        self.sources.append(source)
        drafts = partial(self._read, source)
        is_copied = getattr(READERS[self.format], "HAS_COPIES", False)
        return partial(self._copies.mark, drafts) if is_copied else drafts

    @cached_property
    def _reader(self) -> Any:
        module = READERS[self.format]
        return module.Corpus(self.sources) if hasattr(module, "Corpus") else module

    @cached_property
    def _copies(self) -> Copies:
        return Copies(
            lambda: (
                each for s in self.sources for each in _ending_at_fault(partial(self._read, s))
            )
        )

    def _read(self, source: Source) -> Iterator[tuple[str, Draft]]:
        if self.format not in JSON_READERS:
            return self._reader.read(source)
        return _read_json(source, self._reader.read)


def _is_config(source: Source, format: str) -> bool:
    return any(map(source.path.match, getattr(READERS[format], "CONFIGS", ())))


def _ending_at_fault(drafts: Drafts) -> Iterator[tuple[str, Draft]]:
    """An error that a reader raises ends its file."""
    try:
        yield from drafts()
    except Ambiguity:
        raise
    except RelvoteError as error:
        yield "", Draft("", fault=str(error))


def _without_places(drafts: Drafts) -> Iterator[Draft]:
    return (draft for _, draft in _ending_at_fault(drafts))


def _read_json(source: Source, read: Callable[..., Iterator[Draft]]) -> Iterator[tuple[str, Draft]]:
    for row in read_objects(source):
        if row.fault is not None:
            yield row.place, Draft("", fault=f"{row.place}: {row.fault}.")
        else:
            yield from try_reading(row.place, partial(read, row.values, source.settings))
