"""A name as it is shown, and as it is compared."""

import re
import unicodedata

_PLACEHOLDERS = frozenset({"", "-", "-1", "nil", "none", "null", "nan", "n/a", "unknown"})
_POSSESSIVE = re.compile(r"\s?['’]s$")


def real_id(kb_id: str | None) -> str | None:
    """None for what linkers and corpora write where they have no id."""
    return None if not kb_id or kb_id.strip().lower() in _PLACEHOLDERS else kb_id


def clean_name(text: str) -> str:
    return _POSSESSIVE.sub("", " ".join(unicodedata.normalize("NFC", text).split()))


def name_key(name: str, label: str = "") -> str:
    """Equal for two ways to write one full name of an entity of that type."""
    return clean_name(name).casefold()
