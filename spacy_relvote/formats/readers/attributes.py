"""What an annotation's attributes say of it. A record has no place for them."""

from ..fields import name_key

NEGATED = "it is marked as negated, so its pair counts as unrelated"

_NAMES = {"negation", "negated", "isnegated", "neg"}
_FALSE = {"false", "no", "0", "none", "affirmed", "positive", "pos", "notnegated"}
_VALUES = {"negated", "negation", "absent"}


def negates(name: str, value: str) -> bool:
    """`value` is empty for an attribute that is only there or not."""
    name, value = name_key(name), name_key(value)
    if name in _NAMES:
        return value not in _FALSE
    return value in _VALUES or (name == "polarity" and value in ("negative", "neg"))


def describe_unused(name: str) -> str:
    return f"a record has no place for the attribute {name}"
