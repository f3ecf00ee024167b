"""What brat's configuration allows in a name."""

import re

# Names that mean something to brat itself, and a line of hyphens, which is a separator.
_RESERVED = r"^(?=(?:Equiv|SEPARATOR|ENTITY-NESTING|(?:SPAN|ARC|ATTRIBUTE)_DEFAULT|-+)$)."
_TO_ESCAPE = re.compile(rf"[^A-Za-z0-9_-]|_(?=x[0-9A-F]{{4}})|{_RESERVED}")
_ESCAPED = re.compile(r"_x(?!D[89A-F]\w\w_)((?:10|[1-9A-F])?[0-9A-F]{4})_")


def to_name(label: str) -> str:
    """The label in the characters that brat allows: `per:title` is `per_x003A_title`."""
    return _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", label)


def to_label(name: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), name)
