"""The general reader: a table or JSON with a text and its triples, or with one pair to a row."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from ....errors import RelvoteError
from ...draft import Draft, try_reading
from ...lines import Row
from ...offsets import compose
from ...record import error_context
from ...rows import find_row_format, read_objects, read_rows
from ...settings import Ambiguity, Settings
from ...sources import Source
from ...spool import Groups
from ..semeval import has_tags
from .drafts import to_draft
from .roles import ROLES as ROLES
from .statements import Interpreter, Statement

HINT = "If they stand under other names, give those with --fields."

_N_ROWS_SAMPLED = 100
_TEXTS = ("text", "sentence", "tokens", "token", "context", "sent")
# `extract` and other programs put an apostrophe before what a spreadsheet would run.
_ESCAPED = re.compile(r"^'(?=\s*[=+@\t\r-])")

Parsed = tuple[str, Statement | str]


def recognises(source: Source) -> bool:
    try:
        check(source)
    except Ambiguity:
        return True
    except RelvoteError:
        return False
    return True


def check(source: Source) -> None:
    """Refuse a file whose first records have no text, or nothing that could be a relation."""
    interpreter, found = Interpreter(source.settings.fields), set[str]()
    for row in islice(_read_rows(source, interpreter), _N_ROWS_SAMPLED):
        # Reading will say what is wrong with a row whose header fits.
        values = dict.fromkeys(interpreter.record.found, "") if row.fault else row.values
        found |= values.keys()
        is_pair = interpreter.is_pair(values) or has_tags(str(values.get("text", "")))
        has_label = "label" in values or {"head", "tail"} <= source.settings.fields.keys()
        is_list = "relations" in values or _holds_objects(values.get("label"))
        if found & {"text", "tokens"} and (is_list or (is_pair and has_label)):
            return
        found |= {"head", "tail"} if is_pair else set()
    if not found and not interpreter.record.unused:
        raise RelvoteError(f"{source.name} has no records.")
    found |= {"text"} if "tokens" in found else set()
    missing = [role for role in ("text", "head", "tail", "label") if role not in found]
    other = ", or --fields relations=NAME for a list of triples" * ("head" in missing)
    raise RelvoteError(
        f"{source.name} has {str([*interpreter.record.names])[:300]}. Say which hold the relations "
        f"with --fields {','.join(f'{role}=NAME' for role in missing)}{other}."
    )


class Corpus:
    """Keeps the grouped rows of the file that is being read, since that may be read again."""

    def __init__(self, sources: list[Source]) -> None:
        self._open: tuple[Source, Callable[[], Iterator[tuple[str, Draft]]]] | None = None

    def read(self, source: Source) -> Iterator[tuple[str, Draft]]:
        if self._open is None or self._open[0] is not source:
            self._open = source, _open_drafts(source)
        return self._open[1]()


def _open_drafts(source: Source) -> Callable[[], Iterator[tuple[str, Draft]]]:
    """A function that reads the file's drafts, as often as it is called."""
    try:
        check(source)
    except RelvoteError as error:
        raise Ambiguity(str(error)) from error
    interpreter = Interpreter(source.settings.fields)
    groups = Groups((_key(parsed), parsed) for parsed in _parse_rows(source, interpreter))
    if unused := interpreter.unused_roles():
        role = unused[0]
        raise Ambiguity(
            f"{source.name} has no '{source.settings.fields[role]}', which --fields names as the "
            f"{role}. It has {str([*interpreter.record.names])[:300]}."
        )
    others = ", ".join(map(repr, interpreter.record.unused))[:300]
    warnings = [f"These columns or keys were not read: {others}. See --fields."] if others else []

    def read() -> Iterator[tuple[str, Draft]]:
        for group in groups:
            place, first = group[0]
            if isinstance(first, str):
                yield place, Draft("", fault=first)
                continue
            statements = [each for _, each in group if not isinstance(each, str)]
            place += f" and {len(group) - 1} more with its text" if group[1:] else ""
            for _, draft in try_reading(place, partial(_to_drafts, statements, source.settings)):
                draft.warnings += warnings
                yield place, draft

    return read


def _to_drafts(statements: list[Statement], settings: Settings) -> list[Draft]:
    return [to_draft(statements, settings.fields)]


def _read_rows(source: Source, interpreter: Interpreter) -> Iterator[Row]:
    if find_row_format(source) == "csv":
        for row in read_rows(source, "csv", interpreter.record):
            if any(cell.startswith("'") for cell in row.values.values()):
                row = row._replace(values={r: _ESCAPED.sub("", c) for r, c in row.values.items()})
            yield row
        return
    for row in read_objects(source):
        with error_context(row.place):
            values = interpreter.record.pick(row.values) if not _wraps(row.values) else None
        if values is not None:
            yield row._replace(values=values)
            continue
        for name, item in _unwrap(row.values):
            with error_context(place := f"{source.name}, {name}"):
                values = interpreter.record.pick(item)
            yield Row(place, row.number, values)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def _wraps(item: dict[str, Any]) -> bool:
    """Whether the object is no record, but holds the records: `{"data": [...]}`."""
    if any(isinstance(item.get(name), str | list) for name in _TEXTS):
        return False
    if _is_by_column(item):
        return True
    firsts = (each[0] if _holds_objects(each) else each for each in islice(item.values(), 20))
    return any(
        isinstance(each, dict) and len(each) > 1 and each.keys() & _TEXTS and "type" not in each
        for each in firsts
    ) and not any(isinstance(each, str) and " " in each for each in item.values())


def _is_by_column(item: dict[str, Any]) -> bool:
    """What pandas writes by default: for each column, its cells by row."""
    return bool(item.keys() & _TEXTS) and all(isinstance(each, dict) for each in item.values())


def _unwrap(item: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if _is_by_column(item):
        for key in next(iter(item.values())):
            yield f"row {key}", {name: cells.get(key) for name, cells in item.items()}
        return
    for key, value in item.items():
        if isinstance(value, dict):
            yield f"'{key}'", {"id": key, **value}
        for number, each in enumerate(value if isinstance(value, list) else (), start=1):
            if isinstance(each, dict):
                # FewRel lists its records under their label.
                label = {"relation": key} if isinstance(each.get("h"), list) else {}
                yield f"record {number} of '{key}'", label | each


def _parse_rows(source: Source, interpreter: Interpreter) -> Iterator[Parsed]:
    """Each record's statement, or its fault."""
    try:
        for row in _read_rows(source, interpreter):
            try:
                if row.fault is not None:
                    raise ValueError(row.fault)
                yield row.place, interpreter.parse(row.values)
            except Ambiguity as error:
                raise Ambiguity(f"{row.place}: {error}.") from error
            except ValueError as error:
                yield row.place, f"{row.place}: {error}."
    except Ambiguity:
        raise
    except RelvoteError as error:
        yield source.name, str(error)


def _key(parsed: Parsed) -> bytes | None:
    """What the rows of one document share."""
    statement = parsed[1]
    if isinstance(statement, str) or not statement.is_pair:
        return None
    text = statement.text or ""
    if not any(each.is_placed for triple in statement.triples for each in triple[:2]):
        text = compose(text).strip()
    words = "\0".join([text, *(statement.tokens or ())])
    return hashlib.blake2b(words.encode(errors="replace"), digest_size=16).digest()
