"""Finding the parts of a pipeline by what they do, and running some of them."""

from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..arrays.batching import batch_by_size
from ..decoding.predictions import Predictions
from ..errors import RelvoteError
from ..io.provenance import load_pipeline
from .factories import FACTORY, LOCK_ENTITIES, UNLOCK_ENTITIES
from .names import NAME_TAGGER
from .relation_voter.pipe import RelationVoter

# What a component may set for the features to do without it.
_UNUSED_OUTPUT = {"token.lemma", "doc.cats"}


def get_relation_pipe(nlp: Language) -> RelationVoter:
    """The pipeline's first `relation_voter`, under whichever name."""
    for _, component in nlp.components:
        if isinstance(component, RelationVoter):
            return component
    raise RelvoteError(f"The pipeline has no {FACTORY}, only {nlp.component_names}.")


def load_with_voter(name: str | Path) -> Language:
    """A pipeline that has no `relation_voter` gets one, with the starter weights."""
    nlp = load_pipeline(name)
    if not any(isinstance(component, RelationVoter) for _, component in nlp.components):
        nlp.add_pipe(FACTORY)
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
        nlp.add_pipe(LOCK_ENTITIES, before=names[0])
        nlp.add_pipe(UNLOCK_ENTITIES, after=names[-1])


def remove_unused(nlp: Language) -> None:
    """Remove from a base the components that are switched off or that no feature reads."""
    for name in list(nlp.component_names):
        meta = nlp.get_pipe_meta(name)
        unused = meta.assigns and set(meta.assigns) <= _UNUSED_OUTPUT
        if unused or name in nlp.disabled or meta.factory == FACTORY:
            nlp.remove_pipe(name)


def add_sentences(nlp: Language) -> None:
    """End sentences at punctuation, where no component finds them."""
    if not components_that_set(nlp, "token.is_sent_start"):
        nlp.add_pipe("sentencizer", first=True)


def predict_docs(nlp: Language, docs: Iterable[Doc], *, parsed: bool) -> list[Predictions]:
    """Run the pipeline up to its `relation_voter`; on `parsed` Docs, only what that listens to."""
    pipe = get_relation_pipe(nlp)
    earlier = dict(nlp.pipeline[: nlp.pipe_names.index(pipe.name)])
    heard = [n for n, c in earlier.items() if pipe.name in getattr(c, "listening_components", ())]
    skipped = {*nlp.pipe_names} - {*(heard if parsed else earlier)}
    docs = nlp.pipe(docs, disable=skipped, batch_size=64)
    return [pipe.predict(batch) for batch in batch_by_size(docs, len, 50_000, 256)]


def bare_copy(doc: Doc) -> Doc:
    """The Doc's tokens and sentences, and nothing else."""
    return Doc(
        doc.vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        sent_starts=[token.is_sent_start for token in doc],
    )
