"""The components' names and default settings."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from thinc.api import Model

lazy from spacy_relvote.pairs.generator import CandidateGenerator
lazy from spacy_relvote.pipeline import guards
lazy from spacy_relvote.pipeline.entity_tagger.pipe import EntityTagger
lazy from spacy_relvote.pipeline.fact_merger import FactMerger
lazy from spacy_relvote.pipeline.relation_ruler.pipe import RelationRuler
lazy from spacy_relvote.pipeline.relation_voter.pipe import RelationVoter
lazy from spacy_relvote.text.clean_doc import set_sentences


@Language.factory(
    "relation_voter",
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
    return RelationVoter(
        nlp,
        model,
        name,
        generator=CandidateGenerator(candidates, spans_key, label_map),
        extractor=features,
        voters=voters,
        threshold=threshold,
        batch_tokens=batch_tokens,
        attribute=attribute,
        scorer=scorer,
    )


@Language.factory(
    "entity_tagger",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": {
            "@architectures": "spacy-relvote.Tagger.v1",
            "tok2vec": {"@architectures": "spacy-relvote.SentenceLSTM.v1"},
        },
        "spans_key": None,
        "threshold": 0.35,
        "mistakes": 0.5,
        "scorer": {"@scorers": "spacy-relvote.EntityScorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_entity_tagger(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str | None,
    threshold: float,
    mistakes: float,
    scorer: Callable | None,
) -> TrainablePipe:
    return EntityTagger(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        mistakes=mistakes,
        scorer=scorer,
    )


@Language.factory(
    "relation_ruler",
    requires=["doc.ents"],
    assigns=["doc._.relations"],
    default_config={
        "spans_key": None,
        "attribute": "relations",
        "scorer": {"@scorers": "spacy-relvote.Scorer.v1"},
    },
    default_score_weights={"rel_micro_p": 0.0, "rel_micro_r": 0.0, "rel_micro_f": 1.0},
)
def make_relation_ruler(
    nlp: Language, name: str, spans_key: str | None, attribute: str, scorer: Callable | None
) -> Callable[[Doc], Doc]:
    return RelationRuler(nlp, name, spans_key=spans_key, attribute=attribute, scorer=scorer)


@Language.factory(
    "fact_merger",
    assigns=["doc._.facts"],
    default_config={"spans_key": None, "clusters": "coref", "pronouns": True, "attribute": "facts"},
)
def make_fact_merger(
    nlp: Language, name: str, spans_key: str | None, clusters: str, pronouns: bool, attribute: str
) -> Callable[[Doc], Doc]:
    return FactMerger(
        nlp, name, spans_key=spans_key, clusters=clusters, pronouns=pronouns, attribute=attribute
    )


@Language.factory("relvote_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def make_sentencizer(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return set_sentences


@Language.factory("relvote_lock_entities")
def make_lock_entities(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return guards.LockEntities(nlp)


@Language.factory("relvote_unlock_entities")
def make_unlock_entities(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return guards.unlock_entities


@Language.factory("relvote_use_spans", assigns=["doc.ents", "doc.spans"])
def make_use_spans(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return guards.UseSpans(nlp)


@Language.factory("relvote_hide_entities")
def make_hide_entities(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return guards.hide_entities


@Language.factory("relvote_store_names")
def make_store_names(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return guards.store_names
