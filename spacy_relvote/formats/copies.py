"""Annotation tools export a copy of each text for every annotator, whether it was opened or not."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from .draft import Draft

Placed = Iterable[tuple[str, Draft]]


class Copies:
    """Keeps an untouched copy from becoming a negative example.

    `read_all` gives the drafts of every file in the format. It is called only if a draft is empty.
    """

    def __init__(self, read_all: Callable[[], Placed]) -> None:
        self._read_all = read_all

    def mark(self, read: Callable[[], Placed]) -> Iterator[tuple[str, Draft]]:
        for place, draft in read():
            if _is_used(draft) and _is_empty(draft):
                annotated, first_places = self._survey
                if _text_key(draft) in annotated:
                    draft.loss = "it is an empty copy of a text that is annotated elsewhere"
                elif first_places.get(_document_key(draft), place) != place:
                    draft.loss = "it is an empty copy of a document that is already there"
            yield place, draft

    @cached_property
    def _survey(self) -> tuple[set[int], dict[int, str]]:
        annotated, first_places = set[int](), dict[int, str]()
        for place, draft in self._read_all():
            if _is_used(draft) and _is_empty(draft):
                first_places.setdefault(_document_key(draft), place)
            elif _is_used(draft):
                annotated.add(_text_key(draft))
        return annotated, first_places


def _is_used(draft: Draft) -> bool:
    return draft.fault is None and draft.loss is None


def _is_empty(draft: Draft) -> bool:
    return not draft.mentions and not draft.links and not draft.facts


def _text_key(draft: Draft) -> int:
    return hash(tuple(draft.text.split()))


def _document_key(draft: Draft) -> int:
    return hash((str(draft.fields.get("id")), _text_key(draft)))
