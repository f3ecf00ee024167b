"""The lines of a brat `.ann` file."""

import re
from dataclasses import dataclass, field

from ...errors import RelvoteError
from ..record import Extent
from ..sources import Source

# An editor may have turned the tabs into spaces.
_LINE = re.compile(
    r"[\ufeff ]*(?:(?P<id>[TRENAM#][^\s:]*|\*)\t|(?P<spaced>[TRENAM#]\d+|\*) +(?=\S+ +\S))"
    r"(?P<rest>.*)"
)
_TEXT = r" *(?:\t(?P<text>.*))?"
_QUALIFIER = r"(?P<name>\S+) +(?P<ends>\S+)"
# For each kind of line, its form and the words for that.
_FORMS = {
    kind: (re.compile(pattern), words)
    for kinds, pattern, words in (
        (
            "T",
            r"(?P<name>[^\t]+?)\s+(?P<parts>-?\d+\s+-?\d+(?: *; *\d+ +\d+)*)(?: *\s(?P<text>.*))?",
            "a type and offsets, such as 'Person 0 5'",
        ),
        (
            "R",
            r"(?P<name>[^\t]+?)\s+(?P<ends>\S+:\S+\s+\S+:\S+)" + _TEXT,
            "a label and two arguments, such as 'a Arg1:T1 Arg2:T2'",
        ),
        ("E", r"(?P<ends>\S+:[^\t]*)" + _TEXT, "a type and a trigger, such as 'Sale:T1'"),
        ("*", r"(?P<name>\S+)(?P<ends>[^\t]*)" + _TEXT, "a label and its members"),
        ("AM", _QUALIFIER + r"(?P<value>[^\t]*)" + _TEXT, "a name and an id, such as 'Negated E1'"),
        ("N", _QUALIFIER + r" *(?P<value>\S*)\s*(?P<text>.*)", "'Reference', an id and an entry"),
        ("#", r"(?P<name>\S*) *(?P<ends>\S*)\s*(?P<text>.*)", "a note"),
    )
    for kind in kinds
}


@dataclass
class Line:
    id: str
    name: str = ""
    # Each is a role, if there is one, and an id.
    arguments: list[tuple[str, str]] = field(default_factory=list)
    parts: list[Extent] = field(default_factory=list)
    value: str = ""
    text: str = ""

    @property
    def kind(self) -> str:
        return self.id[0]

    def is_cut_short(self) -> bool:
        """A line end in a mention's text splits its line of the file."""
        return 0 < len(self.text) < sum(end - start for start, end in self.parts)


def read_lines(source: Source) -> tuple[list[Line], list[str]]:
    """The lines that can be read, and what is wrong with each of the others."""
    lines, faults = list[Line](), []
    for number, text in enumerate(source.read_text().split("\n"), start=1):
        found, last = _LINE.fullmatch(text), lines[-1] if lines else Line("?")
        try:
            if found and (found["id"] or _FORMS[found["spaced"][0]][0].fullmatch(found["rest"])):
                lines.append(_parse(found["id"] or found["spaced"], found["rest"].lstrip()))
            elif last.is_cut_short() or (last.kind in "#N" and text.strip()):
                last.text += "\n" + text
            elif text.strip() and not text.startswith("# "):
                raise ValueError(f"expected an id such as T1 or R1 and a tab, not {text[:40]!r}")
        except ValueError as error:
            faults.append(f"line {number}: {error}")
    if len(faults) > len(lines):
        raise RelvoteError(f"{source.name}, {faults[0]}.")
    return lines, faults


def _parse(id: str, rest: str) -> Line:
    pattern, expected = _FORMS[id[0]]
    if (found := pattern.fullmatch(rest)) is None:
        raise ValueError(f"expected {expected}, not {rest[:40]!r}")
    groups = found.groupdict("")
    edges = [*map(int, groups.get("parts", "").replace(";", " ").split())]
    return Line(
        id,
        groups.get("name", ""),
        [each.rpartition(":")[::2] for each in groups.get("ends", "").split()] or [("", "")],
        [*zip(edges[::2], edges[1::2], strict=True)],
        groups.get("value", "").strip(),
        groups["text"],
    )
