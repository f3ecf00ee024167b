"""Layouts of research corpora that are cases of the general one, and say how their ends count."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from ...draft import EXCLUSIVE, INCLUSIVE, Draft
from ...settings import Settings
from . import roles
from .drafts import to_draft
from .statements import Interpreter

_ALL_UNRELATED = "Every record's 'relation' says that its pair is unrelated."


class KnownLayout:
    """A JSON reader. Each record is a document, and must have the `required` roles."""

    ROLES = roles.ROLES

    def __init__(
        self,
        name: str,
        recognises: Callable[[dict[str, Any]], bool],
        ends: str,
        required: tuple[str, ...] = ("label",),
        hint: str = _ALL_UNRELATED,
    ) -> None:
        self.__name__, self.recognises, self.HINT = name, recognises, hint
        self._ends, self._required = ends, required

    def read(self, item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
        interpreter = _interpreter(tuple(settings.fields.items()))
        values = interpreter.record.pick(item)
        for role in self._required:
            if role not in values:
                raise ValueError(f"it has no {role} (see --fields {role}=NAME)")
        yield to_draft([interpreter.parse(values)], settings.fields, self._ends)


@lru_cache(8)
def _interpreter(fields: tuple[tuple[str, str], ...]) -> Interpreter:
    return Interpreter(dict(fields), is_known=True)


def _is_spert(item: dict[str, Any]) -> bool:
    keys = {"entities": {"type", "start", "end"}, "relations": {"type", "head", "tail"}}
    lists = ((item.get(name), wanted) for name, wanted in keys.items())
    return (
        "tokens" in item
        and "text" not in item
        and all(
            isinstance(each, list)
            and each
            and isinstance(each[0], dict)
            and wanted <= each[0].keys()
            for each, wanted in lists
        )
    )


def _is_tacred(item: dict[str, Any]) -> bool:
    has_tokens = "token" in item or "tokens" in item
    return has_tokens and {"subj_start", "obj_start"} <= item.keys()


def _is_opennre(item: dict[str, Any]) -> bool:
    return "t" in item and isinstance(item.get("h"), dict) and "pos" in item["h"]


spert = KnownLayout(
    "spert", _is_spert, EXCLUSIVE, ("entities", "relations"), "List them under 'relations'."
)
tacred = KnownLayout("tacred", _is_tacred, INCLUSIVE)
opennre = KnownLayout("opennre", _is_opennre, EXCLUSIVE)
