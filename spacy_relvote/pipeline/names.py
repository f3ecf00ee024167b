"""Name tags: the base recogniser's entities, kept in a span group beside a Doc's arguments."""

from spacy.language import Language

from ..errors import RelvoteError
from ..io.provenance import load_pipeline
from .factories import HIDE_ENTITIES, STORE_NAMES

NAME_TAGGER = "relvote_name_tagger"


def add_name_tagger(nlp: Language, base: str) -> None:
    """Append the base's `ner`, between components that make it write `doc.spans["names"]`."""
    source = load_pipeline(base, vocab=nlp.vocab)
    if "ner" not in source.component_names:
        raise RelvoteError(f"Name tags come from the base's 'ner', and {base} has none.")
    nlp.add_pipe(HIDE_ENTITIES)
    nlp.add_pipe("ner", name=NAME_TAGGER, source=source)
    nlp.add_pipe(STORE_NAMES)
