"""The many ways to write an argument, or a list of triples, in a cell or under a key."""

import math
import re
from dataclasses import dataclass
from typing import Any

from ...fields import Fields
from ...items import parse_value

# REBEL's linear form: <triplet> head <subj> tail <obj> label <subj> tail <obj> label
_LINEAR = re.compile(r"<subj>(.*?)<obj>(.*?)(?=<subj>|$)", re.DOTALL)
_BRACKETED = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)")
_WHOLE_NUMBER = re.compile(r"-?\d{1,18}(?:[.,]00?)?")
_STRUCTURE = re.compile(r"\s*(\[\s*[\]\[{(\"'\d]|\{\s*[\"']|\(\s*([\"']|\d+\s*,))")


@dataclass
class Argument:
    """What a file says of one mention. A bare `value` is an id, an index or a name."""

    value: str | int | None = None
    name: str | None = None
    type: str | None = None
    start: int | None = None
    end: int | None = None
    # The first and the last token, where each token is listed.
    indices: tuple[int, int] | None = None

    @property
    def is_placed(self) -> bool:
        return self.start is not None or self.indices is not None

    def __bool__(self) -> bool:
        return self.is_placed or self.name is not None or self.value is not None


def parse_cell(value: Any) -> Any:
    """A cell of CSV may hold a list or an object, as JSON or as pandas writes it."""
    if isinstance(value, str) and _STRUCTURE.match(value):
        try:
            return parse_value(value)
        except ValueError:
            return value
    return value


def to_text(value: Any, role: str) -> str | None:
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, float):
        return None if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return " ".join(value).strip() or None
    if isinstance(value, dict) and "@value" in value:
        return to_text(value["@value"], role)
    if value is not None:
        raise ValueError(f"its {role} must be a string, and is {str(value)[:40]}")
    return None


def to_number(value: Any, role: str) -> int | None:
    if type(value) is int:
        return value
    if (text := to_text(value, role)) is None:
        return None
    if not _WHOLE_NUMBER.fullmatch(text):
        raise ValueError(f"its {role} must be a whole number, and is {text[:40]!r}")
    return int(re.split("[.,]", text)[0])


def read_argument(value: Any, keys: Fields) -> Argument:
    """An object, a list such as `[0, 4, "PER"]` or `["Ada", "PER"]`, or a bare value."""
    value = parse_cell(value)
    if isinstance(value, dict):
        found = keys.pick(value)
        argument = Argument(value=_bare(found.get("entity_id")))
        if indices := _numbers(found.get("entity_tokens")):
            argument.indices = min(indices), max(indices)
        return add_parts(argument, found, "entity")
    if not isinstance(value, list):
        return Argument(value=_bare(value))
    strings = [each for each in value if isinstance(each, str)]
    numbers = _numbers([each for each in value if isinstance(each, int | float)])
    nested = next((each for each in value if isinstance(each, list)), None)
    if nested and isinstance(nested[0], list) and (indices := _numbers(nested)):
        # FewRel: the name, its id, and the tokens of each mention.
        return Argument(name=next(iter(strings), None), indices=(min(indices), max(indices)))
    if len(strings) == 2 and _numbers(value):
        strings, numbers = [], _numbers(value)
    numbers = numbers or _numbers(nested)
    if len(numbers) not in (0, 2) or len(strings) > 2:
        raise ValueError(f"{str(value)[:60]} is neither a start and an end nor a name and a type")
    if numbers and len(strings) == 1 and not isinstance(value[0], str):
        strings.insert(0, "")
    name, kind = (to_text(each, "name") for each in (*strings, None, None)[:2])
    return Argument(None, name, kind, *numbers[:2])  # type: ignore[arg-type]


def add_parts(argument: Argument, values: dict[str, Any], role: str) -> Argument:
    """Fill in what stands beside the argument, such as `head_start` and `head_type`."""
    argument.name = to_text(values.get(f"{role}_text"), f"{role}_text") or argument.name
    argument.type = to_text(values.get(f"{role}_type"), f"{role}_type") or argument.type
    start, end = values.get(f"{role}_start"), values.get(f"{role}_end")
    if start is None and (span := parse_cell(values.get(f"{role}_span"))):
        if isinstance(span, str) and (pair := re.fullmatch(r"\s*(\d+)[\s,:;-]+(\d+)\s*", span)):
            start, end = pair.groups()
        elif isinstance(span, str):
            argument.name = argument.name or span
        elif len(numbers := _numbers(span)) == 2:
            start, end = numbers
        elif type(span) is int:
            start = span
        else:
            raise ValueError(f"its {role}_span must be a start and an end, not {str(span)[:40]}")
    if (start := to_number(start, f"{role}_start")) is not None:
        argument.start, argument.end = start, to_number(end, f"{role}_end")
    return argument


def read_list(value: Any, role: str) -> list[Any]:
    """Hugging Face stores a list of objects as an object of lists."""
    value = parse_cell(value)
    if isinstance(value, dict):
        columns = value.values()
        if not all(isinstance(each, list) for each in columns) or len({*map(len, columns)}) > 1:
            return [value] if value else []
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(value, list):
        return value
    if (text := to_text(value, role)) is None:
        return []
    if _STRUCTURE.match(text) and not text.startswith("("):
        raise ValueError(f"its {role} are not valid JSON: {text[:40]!r}")
    if "<triplet>" in text:
        return [
            {"head": part.partition("<subj>")[0], "tail": tail, "label": label}
            for part in text.replace("</s>", "").split("<triplet>")[1:]
            for tail, label in _LINEAR.findall(part)
        ]
    if text.startswith("(") and not _BRACKETED.sub("", text).strip(",; \r\n"):
        return _BRACKETED.findall(text)
    is_list = role == "entities" or "|" in text or text.count(";") != 2 or text.count(",") > 3
    return [each for each in re.split("[\n;]" if is_list else "\n", text) if each.strip()]


def split_triple(text: str) -> list[str]:
    """The parts of `Ada | works_for | Acme`. There are three, unless it is unclear which."""
    if isinstance(parsed := parse_cell(text), list):
        return parsed
    text = text.strip()
    if match := _BRACKETED.fullmatch(text):
        text = match[1]
    for mark in (r"\|+", "\t", ";", "->|\u2192", ","):
        if len(parts := re.split(mark, text)) == 3:
            return parts
    return [text]


def _bare(value: Any) -> str | int | None:
    return value if type(value) is int else to_text(value, "argument")


def _numbers(value: Any) -> list[int]:
    """Those of a list, or of the first list in it."""
    if isinstance(value, list) and value and isinstance(value[0], list):
        value = value[0]
    if not isinstance(value, list) or not all(_WHOLE_NUMBER.fullmatch(str(n)) for n in value):
        return []
    return [to_number(each, "offset") or 0 for each in value]
