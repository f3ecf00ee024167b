"""The components that spaCy finds through the package's entry point.

Every `Language()` in the environment imports this module, so it stays light.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from thinc.api import Model

from ..annotation.arguments import NAMES_KEY, has_arguments, set_arguments
from ..annotation.relations import register_attribute
from ..errors import RelvoteError
lazy from ..pairs.generator import CandidateGenerator
lazy from .relation_voter.pipe import RelationVoter

FACTORY = "relation_voter"
LOCK_ENTITIES, UNLOCK_ENTITIES = "relvote_lock_entities", "relvote_unlock_entities"
HIDE_ENTITIES, STORE_NAMES = "relvote_hide_entities", "relvote_store_names"
USE_SPANS = "relvote_use_spans"
# Where spaCy's `spancat` writes by default.
SPANCAT_KEY = "sc"

_ENTITY_COLUMNS: list[Any] = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]


@Language.factory(
    FACTORY,
    requires=["doc.ents", "token.dep"],
    assigns=["doc._.relations"],
    default_config={
        # No voters block: spaCy would merge its voters into every user's committee.
        "model": {"@architectures": "spacy-relvote.EfficiencyCommittee.v1"},
        "features": {"@misc": "spacy-relvote.EfficiencyFeatures.v1"},
        "candidates": {"@misc": "spacy-relvote.SentencePairs.v1"},
        "spans_key": None,
        "label_map": {},
        "voters": None,
        "threshold": None,
        "batch_tokens": 65536,
        "attribute": "relations",
        "scorer": {"@scorers": "spacy-relvote.Scorer.v1"},
    },
    default_score_weights={
        "rel_micro_p": 0.0,
        "rel_micro_r": 0.0,
        "rel_micro_f": 1.0,
        "rel_macro_f": 0.0,
        "rel_per_type": None,
    },
)
def make_relation_voter(
    nlp: Language,
    name: str,
    model: Model,
    features: Any,
    candidates: Callable,
    spans_key: str | None,
    label_map: dict[str, str | None],
    voters: list[str] | None,
    threshold: float | dict[str, float] | None,
    batch_tokens: int,
    attribute: str,
    scorer: Callable | None,
) -> TrainablePipe:
    if not register_attribute(attribute):
        raise RelvoteError(
            f"Another package has registered doc._.{attribute}. Choose another name with the "
            "pipe's 'attribute' setting."
        )
    return RelationVoter(
        nlp.vocab,
        model,
        name,
        generator=CandidateGenerator(candidates, spans_key, label_map),
        extractor=features,
        voters=voters,
        threshold=threshold,
        batch_tokens=batch_tokens,
        scorer=scorer,
    )


@Language.component(LOCK_ENTITIES)
def lock_entities(doc: Doc) -> Doc:
    """Keep the `ner` that follows from adding to a Doc that arrives with entities."""
    if doc.has_annotation("ENT_IOB"):
        doc.set_ents(doc.ents, default="blocked")  # type: ignore[arg-type]
    return doc


@Language.component(UNLOCK_ENTITIES)
def unlock_entities(doc: Doc) -> Doc:
    """Mark the tokens that `lock_entities` blocked as outside any entity."""
    doc.set_ents(doc.ents, default="outside")  # type: ignore[arg-type]
    return doc


@Language.component(USE_SPANS, assigns=["doc.ents", "doc.spans"])
def use_spans(doc: Doc) -> Doc:
    """Make a `spancat`'s spans the arguments, unless the Doc arrived with its own."""
    if not has_arguments(doc, None):
        set_arguments(doc, list(doc.spans.get(SPANCAT_KEY, ())))
    return doc


@Language.component(HIDE_ENTITIES)
def hide_entities(doc: Doc) -> Doc:
    """Let the `ner` that follows see a Doc without entities."""
    hidden: Any = doc.to_array(_ENTITY_COLUMNS)
    doc.user_data[HIDE_ENTITIES] = hidden
    return doc.from_array(_ENTITY_COLUMNS, 0 * hidden)


@Language.component(STORE_NAMES)
def store_names(doc: Doc) -> Doc:
    """Move that `ner`'s entities to a span group, and put back what `hide_entities` took."""
    doc.spans[NAMES_KEY] = doc.ents
    return doc.from_array(_ENTITY_COLUMNS, doc.user_data.pop(HIDE_ENTITIES))
