"""The one error for bad input, and the checks that many modules share."""

import math
from collections.abc import Collection

import typer


class RelvoteError(ValueError, typer.BadParameter):
    """Input or a setting that cannot be used. The message gives the cause and the fix.

    It is one of typer's errors too, so that spaCy's own commands (`train`, `apply`) print it
    without a traceback.
    """

    exit_code = 1

    def __init__(self, message: str) -> None:
        typer.BadParameter.__init__(self, message)
        self.args = (message,)

    def format_message(self) -> str:
        return self.message


def check_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    """Require `low <= value < high` of a setting."""
    if not low <= value < high:
        limit = "" if high == math.inf else f" and below {high}"
        raise RelvoteError(f"The setting '{name}' is {value}. It must be at least {low}{limit}.")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise RelvoteError(f"The setting '{name}' is {value!r}. Use one of {', '.join(choices)}.")


def check_version(version: object, newest: int, what: str) -> None:
    """Refuse stored data that a later release wrote."""
    if version not in range(1, newest + 1):
        raise RelvoteError(
            f"{what} has format version {version!r}, and this release reads up to "
            f"{newest}. Upgrade spacy-relvote."
        )
