"""Finding the parts of a pipeline by what they do, and putting them together."""

from pathlib import Path
from typing import Any

from spacy.language import Language

from ..errors import RelvoteError
from ..io.provenance import load_pipeline
from .factories import FACTORY, LOCK_ENTITIES, MERGER, RULER, UNLOCK_ENTITIES, USE_SPANS
from .names import NAME_TAGGER, add_name_tagger
from .relation_voter.pipe import RelationVoter

RELATIONS = "doc._.relations"


def relation_pipes(nlp: Language) -> list[RelationVoter]:
    return [component for _, component in nlp.components if isinstance(component, RelationVoter)]


def get_relation_pipe(nlp: Language) -> RelationVoter:
    """The pipeline's first `relation_voter`, under whichever name."""
    if not (pipes := relation_pipes(nlp)):
        raise RelvoteError(f"The pipeline has no {FACTORY}, only {nlp.component_names}.")
    return pipes[0]


def load_with_voter(name: str | Path) -> Language:
    """A pipeline that finds no relations gets a `relation_voter`, with the starter weights."""
    nlp = load_pipeline(name)
    if not {FACTORY, RULER} & {*nlp.pipe_factories.values()}:
        mergers = [name for name, factory in nlp.pipe_factories.items() if factory == MERGER]
        nlp.add_pipe(FACTORY, before=mergers[0] if mergers else None)
    return nlp


def components_that_set(nlp: Language, attribute: str) -> list[str]:
    return [name for name in nlp.component_names if attribute in nlp.get_pipe_meta(name).assigns]


def entity_components(nlp: Language) -> list[str]:
    """The components that set `doc.ents`, and those that guard them."""
    found = {*components_that_set(nlp, "doc.ents"), LOCK_ENTITIES, UNLOCK_ENTITIES} - {NAME_TAGGER}
    return [name for name in nlp.component_names if name in found]


def guard_entities(nlp: Language) -> None:
    """Keep the recognisers from adding to a Doc that arrives with entities."""
    names = entity_components(nlp)
    if names and LOCK_ENTITIES not in names:
        nlp.add_pipe(LOCK_ENTITIES, first=True)
        if USE_SPANS not in names:
            nlp.add_pipe(UNLOCK_ENTITIES, after=names[-1])


def remove_unused(nlp: Language, *, lemmas: bool = False) -> None:
    """Remove from a base the components that are switched off or that no feature reads."""
    for name in list(nlp.component_names):
        meta = nlp.get_pipe_meta(name)
        unused = meta.assigns and set(meta.assigns) <= {
            "doc.cats",
            *([] if lemmas else ["token.lemma"]),
        }
        if unused or name in nlp.disabled or meta.factory == FACTORY:
            nlp.remove_pipe(name)


def add_sentences(nlp: Language) -> None:
    """End sentences at punctuation, where no component finds them."""
    if not components_that_set(nlp, "token.is_sent_start"):
        nlp.add_pipe("sentencizer", first=True)


def load_parser(
    base: str, *, names: bool = False, lemmas: bool = False, **options: Any
) -> Language:
    """The base without its recogniser."""
    nlp = load_pipeline(base, **options)
    remove_unused(nlp, lemmas=lemmas)
    for name in entity_components(nlp):
        nlp.remove_pipe(name)
    add_sentences(nlp)
    if names:
        add_name_tagger(nlp, base)
    return nlp
