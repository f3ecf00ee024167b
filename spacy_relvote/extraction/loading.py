"""Making a pipeline ready for `extract`."""

from pathlib import Path

from spacy.language import Language

from ..pipeline.components import components_that_set, load_with_voter, relation_pipes
from ..pipeline.factories import MERGER, SENTENCIZER
from ..pipeline.relation_ruler.pipe import RelationRuler


def load_for_extraction(name: str | Path, *, facts: bool) -> Language:
    """With `facts`, a pipeline that has no `fact_merger` gets one."""
    nlp = load_with_voter(name)
    if not relation_pipes(nlp) and not components_that_set(nlp, "token.is_sent_start"):
        # A ruler finds these sentences anyway, and the rows quote them.
        nlp.add_pipe(SENTENCIZER, first=True)
    if facts and MERGER not in (nlp.pipe_factories[name] for name in nlp.pipe_names):
        nlp.add_pipe(MERGER, "relvote_fact_merger", config={"spans_key": get_spans_key(nlp)})
    return nlp


def relation_rulers(nlp: Language) -> list[RelationRuler]:
    return [component for _, component in nlp.pipeline if isinstance(component, RelationRuler)]


def get_spans_key(nlp: Language) -> str | None:
    """Where the pipeline's relations have their arguments."""
    keys = [voter.generator.spans_key for voter in relation_pipes(nlp)]
    return [*keys, *(ruler.spans_key for ruler in relation_rulers(nlp)), None][0]
