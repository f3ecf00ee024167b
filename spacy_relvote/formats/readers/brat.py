"""brat's standoff format: each document is a `.txt` file beside its `.ann` file.

An event stands for its trigger, and each of its arguments is a relation from there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from pathlib import PurePath

from pydantic import BaseModel, ValidationError

from ...errors import RelvoteError
from ..draft import Draft, DraftRelation, Mention
from ..fields import name_key
from ..sources import Source
from .attributes import NEGATED, describe_unused, negates
from .brat_config import Config, find_config, to_label
from .brat_lines import Line, read_lines
from .concepts import OTHER_DATABASE, join_mentions
from .roles import NUMBERED, precedes

HINT = "In brat they are the R, E and * lines of the .ann files."
CONFIGS = ("annotation.conf", "visual.conf")
HAS_COPIES = True

# Labels which say that their arguments are one thing.
_SAME = {"equiv", "equivalent", "equivalence", "alias", "same", "sameas", "identity", "identical"}
_SAME |= {"coref", "coreference", "coreferent"}


class _Note(BaseModel):
    """What `extract` notes beside a relation."""

    label: str
    symmetric: bool = False


def recognises(source: Source) -> bool:
    suffix = source.path.suffix.lower()
    return suffix == ".ann" or (suffix == ".txt" and source.beside(".ann") is not None)


class Corpus:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources, self._configs = sources, dict[PurePath, Config]()

    def read(self, source: Source) -> Iterator[tuple[str, Draft]]:
        if source.path.suffix.lower() != ".ann" or (text := source.beside(".txt")) is None:
            raise RelvoteError(
                f"{source.name} is not one of a pair. brat has {source.path.stem}.txt and "
                f"{source.path.stem}.ann in one folder."
            )
        if (folder := source.path.parent) not in self._configs:
            self._configs[folder] = find_config(source)
        draft = Draft(text.read_raw_text(), fields={"id": source.path.stem}, is_file=True)
        lines, faults = read_lines(source)
        draft.other_losses += [(fault, "its line cannot be read") for fault in faults]
        for line in lines:
            self._add(draft, line, self._configs[folder])
        items: list[Mention | DraftRelation] = [*draft.mentions, *draft.links]
        by_id = {item.fields.get("id"): item for item in items}
        for line in lines:
            if line.kind in "AMN#":
                _qualify(draft, line, by_id.get(line.arguments[0][1]))
        triggers = {line.id: line.arguments[0][1] for line in lines if line.kind == "E"}
        for link in draft.links:
            link.head, link.tail = (triggers.get(str(end), end) for end in (link.head, link.tail))
        same = (line for line in lines if line.kind in "R*" and name_key(line.name) in _SAME)
        join_mentions(draft, ([triggers.get(id, id) for _, id in line.arguments] for line in same))
        yield source.name, draft

    def _add(self, draft: Draft, line: Line, config: Config) -> None:
        label, fields = to_label(line.name), {"id": line.id}
        ends = [id for _, id in line.arguments]
        if line.kind == "T":
            quote = line.text or None
            draft.mentions.append(Mention(line.id, line.parts, label, quote, fields=fields))
        elif line.kind == "R":
            head, tail = ends[::-1] if self._is_reversed(draft, line, config) else ends
            symmetric = line.name in config.symmetric
            draft.links.append(DraftRelation(head, tail, label, symmetric, fields=fields))
        elif line.kind == "E":
            for role, id in line.arguments[1:]:
                name = to_label(self._unnumbered(role, line, config))
                draft.links.append(DraftRelation(line.id, id, name))
        elif line.kind == "*":
            draft.links += [DraftRelation(*pair, label, True) for pair in combinations(ends, 2)]

    def _is_reversed(self, draft: Draft, line: Line, config: Config) -> bool:
        """A line may list its arguments in any order. Their roles say which is the head."""
        first, second = (role for role, _ in line.arguments)
        if precedes(first, second) or precedes(second, first) or first == second:
            return precedes(second, first)
        if {first, second} == {*config.roles.get(line.name, ())}:
            return config.roles[line.name][0] == second
        orders = self._roles[0][line.name, frozenset((first, second))]
        ((head, _),) = orders.most_common(1)
        if len(orders) > 1:
            tail = first if head == second else second
            draft.warnings.append(
                f"The arguments of {line.name} come in both orders. It was read from {head} to "
                f"{tail}. To fix the order for all files, declare it in annotation.conf."
            )
        return head == second

    def _unnumbered(self, role: str, event: Line, config: Config) -> str:
        """brat numbers the later fillers of a role: Theme, Theme2. Arg1 and Arg2 are two roles."""
        if (found := NUMBERED.fullmatch(role)) is None or role in config.event_roles:
            return role
        stem = found["stem"]
        if stem in config.event_roles or any(stem == other for other, _ in event.arguments[1:]):
            return stem or role
        is_series = int(found["number"]) < 2 or stem.lower() in ("", "a", "arg")
        return role if is_series or {f"{stem}0", f"{stem}1"} & self._roles[1] else stem

    @cached_property
    def _roles(self) -> tuple[dict[object, Counter[str]], set[str]]:
        """Over the whole corpus: how often each role of a relation is first, and events' roles."""
        orders, event_roles = defaultdict[object, Counter[str]](Counter), set[str]()
        for source in self._sources:
            with suppress(RelvoteError):
                for line in read_lines(source)[0]:
                    roles = [role for role, _ in line.arguments]
                    if line.kind == "R":
                        orders[line.name, frozenset(roles)][roles[0]] += 1
                    elif line.kind == "E":
                        event_roles.update(roles[1:])
        return orders, event_roles


def _qualify(draft: Draft, line: Line, target: Mention | DraftRelation | None) -> None:
    """Apply an attribute, a normalisation or a note, or else enter it as lost."""
    place = f"{line.id} on {line.arguments[0][1]}"
    if line.kind == "#":
        if target is None or not _restore(target, line.text):
            draft.other_losses.append((place, "a record has no place for a note"))
    elif line.kind == "N":
        if not isinstance(target, Mention) or not line.value:
            draft.other_losses.append((place, "only a span's normalisation is kept"))
        elif target.fields.setdefault("kb_id", line.value).startswith(line.value.split(":")[0]):
            draft.add_to_entity(line.value, target.key, kb_id=line.value)
        else:
            draft.other_losses.append((place, OTHER_DATABASE))
    else:
        draft.other_losses.append((place, describe_unused(line.name)))
        if isinstance(target, DraftRelation) and negates(line.name, line.value):
            target.loss = NEGATED


def _restore(item: Mention | DraftRelation, text: str) -> bool:
    """Whether `extract` wrote the note. It applies unless the label has since been corrected."""
    try:
        note = _Note.model_validate_json(text)
    except ValidationError:
        return False
    # Release 0.4 wrote an underscore for a character that brat does not allow.
    if item.label in (note.label, re.sub(r"[^\w-]", "_", note.label)):
        item.label = note.label
        if isinstance(item, DraftRelation):
            item.symmetric |= note.symmetric
    return True
