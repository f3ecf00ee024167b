"""Field types for the JSON of annotation tools. A bad value spoils only its own annotation."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError, WrapValidator

OUTSIDE = -1


def _or_outside(value: Any, validate: Callable[[Any], int]) -> int:
    try:
        return validate(value)
    except ValidationError:
        return OUTSIDE


def _to_name(value: Any) -> str | None:
    # pandas writes a whole number with a point.
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return str(value) if type(value) in (str, int) else None


# A span with an offset that is missing, or no whole number, lies outside its text.
Offset = Annotated[int, WrapValidator(_or_outside), Field(default=OUTSIDE)]
# An id or a label, whether or not it was written as a number.
_Name = Annotated[str | None, BeforeValidator(_to_name)]
Name = Annotated[_Name, Field(default=None)]
type Listed[T] = Annotated[list[T], BeforeValidator(lambda value: [] if value is None else value)]
Names = Listed[_Name]
