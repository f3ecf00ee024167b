"""brat's standoff format: each document is a `.txt` file beside its `.ann` file.

An event stands for its trigger, and each of its arguments is a relation from there.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from pydantic import BaseModel, ValidationError

from ...errors import RelvoteError
from ..draft import Draft, DraftRelation, Mention
from ..record import error_context
from ..sources import Source
from .brat_config import to_label

HINT = "In brat they are the R, E and * lines of the .ann files."

_LINE = re.compile(r"\ufeff?(?P<id>[TRENAM#][^\s:]*|\*)\t(?P<body>[^\t]*)\t?(?P<quote>.*)")
_SPAN = re.compile(r"(?P<label>.+?) (?P<parts>\d+ \d+(;\d+ \d+)*)")
_RELATION = re.compile(r"(?P<label>.+?) +(?P<role>\S+):(?P<first>\S+) +\S+:(?P<second>\S+)")


class _Note(BaseModel):
    label: str
    symmetric: bool = False


def recognises(source: Source) -> bool:
    suffix = source.path.suffix
    return suffix == ".ann" or (suffix == ".txt" and source.beside(".ann") is not None)


def read(source: Source) -> Iterator[tuple[str, Draft]]:
    if source.path.suffix != ".ann" or (text := source.beside(".txt")) is None:
        raise RelvoteError(
            f"{source.name} is not one of a pair. brat has {source.path.stem}.txt and "
            f"{source.path.stem}.ann in one folder."
        )
    draft = Draft(text.read_raw_text(), fields={"id": source.path.stem}, is_file=True)
    triggers: dict[object, str] = {}
    notes: dict[str, str] = {}
    last_kind = None
    for number, line in enumerate(source.read_text().split("\n"), start=1):
        with error_context(f"{source.name}, line {number}"):
            if match := _LINE.fullmatch(line):
                _read_line(draft, triggers, match["id"], match["body"].strip(), match["quote"])
                if (last_kind := match["id"][0]) == "#":
                    notes[match["body"].strip().rpartition(" ")[2]] = match["quote"]
            elif last_kind == "T":
                _continue_quote(draft.mentions[-1], line)
            elif line.strip() and last_kind not in ("#", "N"):
                raise ValueError(f"expected an id such as T1 or R1 and a tab, not {line[:40]!r}")
    items: list[Mention | DraftRelation] = [*draft.mentions, *draft.links]
    for item in items:
        _restore(item, notes.get(item.fields.get("id", "")))
    for link in draft.links:
        link.head, link.tail = (triggers.get(end, end) for end in (link.head, link.tail))
    yield source.name, draft


def _restore(item: Mention | DraftRelation, note: str | None) -> None:
    """Apply the note that `extract` wrote, unless the label has since been corrected."""
    item.label = to_label(item.label or "")
    with suppress(ValidationError):
        found = _Note.model_validate_json(note or "")
        # Release 0.4 wrote an underscore for a character that brat does not allow.
        if item.label in (found.label, re.sub(r"[^\w-]", "_", found.label)):
            item.label = found.label
            if isinstance(item, DraftRelation):
                item.symmetric = found.symmetric


def _continue_quote(mention: Mention, line: str) -> None:
    """A line end in a mention's text splits its line of the file."""
    if mention.quote and len(mention.quote) < sum(end - start for start, end in mention.parts):
        mention.quote += "\n" + line


def _read_line(draft: Draft, triggers: dict[object, str], id: str, body: str, quote: str) -> None:
    if id[0] == "T":
        span = _match(_SPAN, body, "a type and offsets, such as 'Person 0 5'")
        parts = [(int(a), int(b)) for a, b in map(str.split, span["parts"].split(";"))]
        draft.mentions.append(Mention(id, parts, span["label"], quote or None, fields={"id": id}))
    elif id[0] == "R":
        relation = _match(_RELATION, body, "a label and two arguments, such as 'a Arg1:T1 Arg2:T2'")
        ends = [relation["first"], relation["second"]]
        head, tail = ends[::-1] if relation["role"] == "Arg2" else ends
        draft.links.append(DraftRelation(head, tail, relation["label"], fields={"id": id}))
    elif id[0] == "E":
        event = [part.rpartition(":")[::2] for part in body.split()] or [("", "")]
        triggers[id] = event[0][1]
        for role, argument in event[1:]:
            # brat numbers a role that an event has more than once: Theme, Theme2.
            plain = role.rstrip("0123456789")
            repeated = any(other == plain for other, _ in event[1:])
            draft.links.append(DraftRelation(id, argument, plain if repeated else role))
    elif id == "*":
        label, *members = body.split() or [""]
        draft.links += [
            DraftRelation(*pair, label, symmetric=True) for pair in combinations(members, 2)
        ]


def _match(pattern: re.Pattern[str], body: str, expected: str) -> re.Match[str]:
    if (match := pattern.fullmatch(body)) is None:
        raise ValueError(f"expected {expected}, not {body[:40]!r}")
    return match
