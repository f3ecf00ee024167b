"""The most that one Doc may ask of the pipe. All are far above real text."""

from ..errors import RelvoteError

MAX_SPAN_TOKENS = 2_000
MAX_ARGUMENTS = 100_000
MAX_PAIRS = 1_000_000


class LimitError(RelvoteError):
    """One document is too large. Others can still be processed."""


def check_limit(count: int, limit: int, what: str, text: object) -> None:
    """`text` is the start of the document, which names it."""
    if count > limit:
        raise LimitError(
            f"The document starting {str(text)[:40]!r} has {count:,} {what}, and the limit is "
            f"{limit:,}. Split it."
        )
