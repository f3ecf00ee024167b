"""brat's `annotation.conf`, and the names that it allows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..sources import Source

# Names that mean something to brat itself, and a line of hyphens, which is a separator.
_RESERVED = r"^(?=(?:Equiv|SEPARATOR|ENTITY-NESTING|(?:SPAN|ARC|ATTRIBUTE)_DEFAULT|-+)$)."
_TO_ESCAPE = re.compile(rf"[^A-Za-z0-9_-]|_(?=x[0-9A-F]{{4}})|{_RESERVED}")
_ESCAPED = re.compile(r"_x(?!D[89A-F]\w\w_)((?:10|[1-9A-F])?[0-9A-F]{4})_")
_ROLE = re.compile(r"([^<:?*+{]+)[^:]*:")
_SYMMETRIC = re.compile(r"<REL-TYPE>:(\w+-)*symmetric")


def to_name(label: str) -> str:
    """The label in the characters that brat allows: `per:title` is `per_x003A_title`."""
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", label)


def to_label(name: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), name)


@dataclass
class Config:
    """What an `annotation.conf` declares of relations and events."""

    # The two roles of each relation, from its head to its tail.
    roles: dict[str, list[str]] = field(default_factory=dict)
    symmetric: set[str] = field(default_factory=set)
    event_roles: set[str] = field(default_factory=set)

    @classmethod
    def parse(cls, lines: Iterable[str]) -> Config:
        config, section, directed = cls(), None, set[str]()
        for line in filter(None, map(str.strip, lines)):
            if heading := re.fullmatch(r"\[(.*)\]", line):
                section = heading[1].strip().lower()
            elif not line.startswith(("#", "<")):
                term, *arguments = line.replace(",", " ").split() or [""]
                name = term.lstrip("!").partition("|")[0]
                roles = [found[1] for each in arguments if (found := _ROLE.match(each))]
                if section == "events":
                    config.event_roles.update(roles)
                elif section == "relations":
                    config.roles.setdefault(name, roles)
                    (config.symmetric if _SYMMETRIC.search(line) else directed).add(name)
        config.symmetric -= directed
        return config


def find_config(source: Source) -> Config:
    """As in brat, the nearest `annotation.conf` in the file's folder or above it applies."""
    own = source.path.parent
    own = own.resolve() if isinstance(own, Path) else own
    for folder in (own, *own.parents):
        if found := source.find(folder / "annotation.conf"):
            with found.open_text() as file:
                return Config.parse(file)
    return Config()
