"""Small components around a recogniser, which decide whose entities a Doc ends up with."""

from itertools import starmap, takewhile
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans

from ..annotation.arguments import NAMES_KEY, add_arguments, has_arguments
from .factories import HIDE_ENTITIES, LOCK_ENTITIES, SPANCAT_KEY

_ENTITY_COLUMNS: list[Any] = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]


class _Guard:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp

    def _came_with_arguments(self, doc: Doc) -> bool:
        """Whether the Doc has arguments that no earlier component can have set."""
        earlier = takewhile(lambda entry: entry[1] is not self, self._nlp.pipeline)
        return has_arguments(doc, None) and not any(starmap(self._may_set_entities, earlier))

    def _may_set_entities(self, name: str, component: object) -> bool:
        meta = self._nlp.get_pipe_meta(name)
        is_silent = not meta.assigns and meta.factory not in ("attribute_ruler", LOCK_ENTITIES)
        return is_silent or "doc.ents" in meta.assigns or getattr(component, "annotate_ents", False)


class LockEntities(_Guard):
    """Notes the entities of a Doc that arrives with some."""

    def __call__(self, doc: Doc) -> Doc:
        if self._came_with_arguments(doc):
            spans = [[s.start_char, s.end_char, s.label_, s.kb_id_, s.id_] for s in doc.ents]
            doc.user_data[LOCK_ENTITIES] = spans
        return doc


def unlock_entities(doc: Doc) -> Doc:
    """Put back exactly the entities that `LockEntities` noted, if it noted any."""
    if (given := doc.user_data.pop(LOCK_ENTITIES, None)) is not None:
        spans = (
            doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=span_id)
            for start, end, label, kb_id, span_id in given
        )
        doc.set_ents(filter_spans(span for span in spans if span is not None))
    return doc


class UseSpans(_Guard):
    """Adds a `spancat`'s spans to the arguments, unless the Doc arrived with its own."""

    def __call__(self, doc: Doc) -> Doc:
        if LOCK_ENTITIES in doc.user_data:
            return unlock_entities(doc)
        if SPANCAT_KEY in doc.spans and not self._came_with_arguments(doc):
            add_arguments(doc, list(doc.spans[SPANCAT_KEY]))
        return doc


def hide_entities(doc: Doc) -> Doc:
    """Let the `ner` that follows see a Doc without entities."""
    hidden: Any = doc.to_array(_ENTITY_COLUMNS)
    doc.user_data[HIDE_ENTITIES] = hidden
    return doc.from_array(_ENTITY_COLUMNS, 0 * hidden)


def store_names(doc: Doc) -> Doc:
    """Move that `ner`'s entities to a span group, and put back what `hide_entities` took."""
    doc.spans[NAMES_KEY] = doc.ents
    return doc.from_array(_ENTITY_COLUMNS, doc.user_data.pop(HIDE_ENTITIES))
