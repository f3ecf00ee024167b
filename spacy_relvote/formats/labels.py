"""What a corpus's labels mean: `--label-map`, the names for no relation, and directions."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from ..annotation.relations import NO_RELATION
from ..errors import RelvoteError
from .draft import DraftRelation
from .fields import name_key
from .offsets import compose
from .record import error_context
from .settings import Ambiguity, Settings
from .sources import Source

_UNRELATED = {"norelation", "none", "na", "unrelated", "notrelated", "nonrelation"}
# Where each pair must get some label, this one is for the pairs that have none.
_REST = "other"
_USUAL_UNRELATED = (NO_RELATION, "NA", "Other")
_DOUBTFUL = {_REST, "others", "unknown", "undefined", "negative", "false", "null", "nil", "norel"}
_DIRECTED = re.compile(
    r"(?P<label>.+?)\s*(\(\s*e(?P<head>[12])\s*,\s*e(?!(?P=head))[12]\s*\))?",
    re.IGNORECASE | re.DOTALL,
)
_N_SHOWN = 20


@dataclass
class Labels:
    """Renames labels and entity types, or drops those mapped to None, and notes which occur."""

    renamed: Mapping[str, str | None] = field(default_factory=dict)
    # The label for a relation without one.
    default: str | None = None
    seen: set[str] = field(default_factory=set)
    # What is left of them, in order.
    types: dict[str, None] = field(default_factory=dict)
    relations: dict[str, None] = field(default_factory=dict)
    unrelated: dict[str, None] = field(default_factory=dict)
    class_numbers: dict[str, str] = field(default_factory=dict)

    def __call__(self, label: str) -> str | None:
        self.seen.add(label := compose(label.strip()))
        return self.renamed.get(label, label)

    def means_unrelated(self, link: DraftRelation) -> bool:
        label = compose((link.label or "").strip())
        if label in self.renamed:
            target = self.renamed[label]
            is_class = link.is_class and label.isdecimal() and target is not None
            return target == NO_RELATION or (is_class and _is_unrelated(str(target), True))
        return _is_unrelated(label, link.is_class)

    def check(self) -> None:
        if numbers := sorted(self.class_numbers, key=lambda each: (len(each), each)):
            example = ",".join(f"{number}=NAME" for number in numbers[:_N_SHOWN])
            raise Ambiguity(
                f"{self.class_numbers[numbers[0]]}: the label {numbers[0]} is a class number, and "
                f"the file does not say what it stands for. Name each with --label-map {example}. "
                f"The name for unrelated pairs is {NO_RELATION}."
            )
        # One map often serves several files, and a small one may lack some of the labels.
        if self.renamed and not self.renamed.keys() & self.seen:
            raise RelvoteError(self._describe_unused())

    def warnings(self) -> Iterator[str]:
        if self.renamed.keys() - self.seen:
            yield self._describe_unused()
        if unusual := [each for each in self.unrelated if each not in _USUAL_UNRELATED]:
            yield (
                f"These labels were read as no relation: {', '.join(unusual)}. To keep one, add "
                f"--label-map '{unusual[0]}={unusual[0]}'."
            )
        for label in self.relations:
            if name_key(label) in _DOUBTFUL and label not in self.renamed.values():
                yield (
                    f"'{label}' was kept as a label. If it means that a pair is unrelated, add "
                    f"--label-map '{label}={NO_RELATION}'."
                )
        for kind, labels in (("labels", self.relations), ("entity types", self.types)):
            spellings = defaultdict(list)
            for label in labels:
                spellings[re.sub(r"[\s_-]", "", label.casefold())].append(label)
            for first, *others in spellings.values():
                if others:
                    yield (
                        f"The {kind} {' and '.join([first, *others])} differ only in case or "
                        "spacing. To make them one, add --label-map "
                        f"'{','.join(f'{other}={first}' for other in others)}'."
                    )

    def _describe_unused(self) -> str:
        unused, known = sorted(self.renamed.keys() - self.seen), sorted(self.seen)
        return f"--label-map names {', '.join(unused)}, but the data has {', '.join(known)}."


def link_pair(e1: Hashable, e2: Hashable, name: str) -> DraftRelation:
    """The link that a pair's class, such as `Cause-Effect(e2,e1)`, means. By default, from e1."""
    if (label := _DIRECTED.fullmatch(name.strip())) is None:
        return DraftRelation(e1, e2, None)
    if re.search(r"\(\s*e\d", label["label"]):
        raise ValueError(f"the label {name!r} must end in (e1,e2) or (e2,e1)")
    head, tail = (e2, e1) if label["head"] == "2" else (e1, e2)
    return DraftRelation(head, tail, label["label"], is_class=True)


def parse_label_map(values: Sequence[str], encoding: str | None) -> dict[str, str | None]:
    renamed: dict[str, str | None] = {}
    for value in values:
        if "=" not in value:
            content = Source.on_disk(Path(value), Settings(encoding=encoding)).read_text()
            with error_context(value):
                renamed |= TypeAdapter(dict[str, str | None]).validate_json(content)
            continue
        for each in re.split(r",(?!\s*e[12]\s*\))", value):
            old, sign, new = each.partition("=")
            if not sign:
                raise RelvoteError(f"--label-map has {old!r}. Write OLD=NEW, or name a JSON file.")
            renamed[old] = new
    return {compose(k.strip()): compose((v or "").strip()) or None for k, v in renamed.items()}


@lru_cache(4096)
def _is_unrelated(label: str, is_class: bool) -> bool:
    return name_key(label) in _UNRELATED or (is_class and name_key(label) == _REST)
