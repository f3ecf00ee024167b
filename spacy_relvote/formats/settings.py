"""What the user says about a file that the file does not say itself."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..errors import RelvoteError


class Ambiguity(RelvoteError):
    """A file can be read in two ways. The message names the flag; `--skip-bad` is no answer."""


@dataclass(frozen=True)
class Settings:
    # The column, key or feature that holds each role.
    fields: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    # "inclusive" or "exclusive"
    ends: str | None = None

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise RelvoteError(
                f"--encoding is {self.encoding!r}. Name a text encoding, such as cp1252, "
                "shift_jis or gb18030."
            ) from None


def parse_fields(values: Iterable[str] | None) -> dict[str, str]:
    """The values of `--fields`, each of which is `ROLE=NAME,...`."""
    fields: dict[str, str] = {}
    for value in values or ():
        for each in value.split(","):
            role, _, name = (part.strip() for part in each.partition("="))
            if not role or not name:
                raise RelvoteError(f"--fields has {each!r}. Write ROLE=NAME, such as text=body.")
            if fields.setdefault(role.lower(), name) != name:
                raise RelvoteError(f"--fields gives the role '{role}' two names. Keep one.")
    return fields
