"""Running a pipeline in two stages: up to its relation pipes, and from there on."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import takewhile
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..arrays.batching import batch_by_size
from ..decoding.predictions import Predictions
from ..layers.encoding import is_listener
from ..text.blocks import annotate_texts
from ..text.tokenization import RawText, tokenize
from .components import RELATIONS, components_that_set, relation_pipes
from .entity_tagger.pipe import EntityTagger
from .guards import LockEntities, unlock_entities
from .relation_voter.host import reads_clean_text
from .relation_voter.pipe import RelationVoter


def find_arguments(
    nlp: Language, raws: Sequence[RawText], *, skip: Collection[str] = ()
) -> list[Doc]:
    """Docs on the texts, from all that comes before the first relation pipe, less `skip`."""
    names = [name for name in _first_stage(nlp) if name not in skip]
    if any(pipe.learned.scope.verbatim for pipe in relation_pipes(nlp)):
        docs = (tokenize(nlp, raw) for raw in raws)
        return list(nlp.pipe(docs, disable={*nlp.pipe_names} - {*names}))
    read_clean = all(_ignores_layout(nlp.get_pipe(name)) for name in names)
    return annotate_texts(nlp, raws, names, read_clean=read_clean)


def find_relations(nlp: Language, docs: Sequence[Doc], *, skip: Collection[str] = ()) -> list[Doc]:
    """Run the rest of the pipeline on the Docs of `find_arguments`."""
    first = _first_stage(nlp)
    with as_parsed(nlp):
        return list(nlp.pipe(docs, disable=[*first, *skip], batch_size=len(docs) or 1))


def predict_docs(
    nlp: Language, pipe: RelationVoter, docs: Iterable[Doc], *, after: Collection[str]
) -> list[Predictions]:
    """The pipe's predictions, `after` only the components named."""
    others, predictions = {*nlp.pipe_names} - {*after}, []
    for batch in batch_by_size(docs, len, 50_000, 256):
        batch = list(nlp.pipe(batch, disable=others, batch_size=64))
        with as_parsed(nlp):
            predictions.append(pipe.predict(batch))
    return predictions


def encoders_of(nlp: Language, pipe: RelationVoter) -> list[str]:
    """The components that the pipe listens to."""
    return [n for n, each in nlp.pipeline if pipe.name in getattr(each, "listening_components", ())]


def as_parsed(nlp: Language) -> AbstractContextManager[Any]:
    """Within it, relation pipes trust the Docs' parse, unless a component merges tokens."""
    names = _first_stage(nlp)
    is_merged = any(nlp.get_pipe_meta(name).retokenizes for name in names)
    return nlp.select_pipes(disable=[] if is_merged else names)


def _ignores_layout(component: Any) -> bool:
    """A listener's encoder is a component too, and is asked in its turn."""
    if isinstance(component, EntityTagger):
        return is_listener(component.model)
    is_guard = isinstance(component, LockEntities) or component is unlock_entities
    return is_guard or reads_clean_text(component)


def _first_stage(nlp: Language) -> list[str]:
    """A text classifier waits for the second, where it sees the whole Doc."""
    writers = components_that_set(nlp, RELATIONS)
    before = takewhile(lambda name: name not in writers, nlp.pipe_names)
    return [name for name in before if "doc.cats" not in nlp.get_pipe_meta(name).assigns]
