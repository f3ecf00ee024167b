"""DyGIE's layout, as in SciERC: offsets count tokens through the document, end inclusive."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError, WrapValidator

from ..draft import INCLUSIVE, Draft, DraftRelation, restore_brackets
from ..settings import Settings
from .concepts import join_mentions

HINT = "List them under 'relations'."


def _rows(n_columns: int) -> BeforeValidator:
    """Rows may be grouped by sentence, and may have more columns after the label."""

    def flatten(rows: Any) -> Any:
        if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
            return rows
        groups = (row if not row or isinstance(row[0], list) else [row] for row in rows)
        return [row[:n_columns] if isinstance(row, list) else row for g in groups for row in g]

    return BeforeValidator(flatten)


def _or_none(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value or [])
    except ValidationError:
        return None


class _Document(BaseModel):
    sentences: list[list[str]]
    ner: Annotated[list[tuple[int, int, str]], _rows(3)] = []
    relations: Annotated[list[tuple[int, int, int, int, str]], _rows(5)] = Field(
        [], validation_alias=AliasChoices("relations", "relation")
    )
    clusters: Annotated[list[list[tuple[int, int]]] | None, WrapValidator(_or_none)] = []
    doc_key: str | int | None = None
    # Where a sentence that stands alone began in its document.
    s_start: int = 0


def recognises(item: dict[str, Any]) -> bool:
    words = item.get("sentences", item.get("sentence"))
    return isinstance(words, list) and "text" not in item and bool({"ner", "relations"} & {*item})


def read(item: dict[str, Any], settings: Settings) -> Iterator[Draft]:
    if "sentence" in item:
        item = {"sentences": [item["sentence"]], **item}
    document = _Document.model_validate(item)
    sentences = [restore_brackets(words) for words in document.sentences]
    draft = Draft.of_words(sentences, fields={"id": document.doc_key}, ends=INCLUSIVE)
    origin = document.s_start * all(row[0] >= document.s_start for row in document.ner)
    keys: dict[tuple[int, int], str] = {}

    def add(start: int, last: int, label: str | None) -> None:
        key = f"{start}-{last}" + (f" {label}" if (start, last) in keys else "")
        keys.setdefault((start, last), key)
        mention = draft.add_words(key, start - origin, last - origin, label)
        mention.words = start - origin, last - origin
        mention.repair = None if label else "only a relation lists it, so it has no type"

    for row in document.ner:
        add(*row)
    for *offsets, label in document.relations:
        ends = [(int(offsets[i]), int(offsets[i + 1])) for i in (0, 2)]
        for end in ends:
            if end not in keys:
                add(*end, None)
        draft.links.append(DraftRelation(keys[ends[0]], keys[ends[1]], label))
    if document.clusters is None:
        draft.other_losses.append(("clusters", "they are not lists of [start, end]"))
    join_mentions(draft, ([keys.get(end, end) for end in each] for each in document.clusters or ()))
    yield draft
