"""Scoring a trained pipeline on a corpus, as a committee and voter by voter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from ..annotation.relations import Relation, get_relations
from ..arrays.batching import batch_by_size
from ..decoding.predictions import Predictions
from ..evaluation.baselines import relate_every_pair
from ..evaluation.confidence import LEAST_SCORE, report_confidence
from ..evaluation.matching import Matcher
from ..evaluation.scorer import score_matches
from ..pipeline.components import components_that_set, get_relation_pipe, relation_pipes
from ..pipeline.names import NAME_TAGGER
from ..pipeline.relation_voter.pipe import RelationVoter
from ..pipeline.running import encoders_of, find_arguments, predict_docs
from ..text.tokenization import RawText
from .corpus import check_parsed_by, read_gold
from .examples import with_gold_entities

_BATCH_CHARACTERS = 50_000


@dataclass(frozen=True)
class CorpusPredictions:
    """Each voter's probabilities for a corpus, so that any subset can vote without another run.

    `others` has those of any further relation pipes, whose relations count too, as a ruler's do.
    """

    pipe: RelationVoter
    examples: list[Example]
    batches: list[Predictions]
    others: Sequence[tuple[RelationVoter, list[Predictions]]] = ()

    @cached_property
    def matcher(self) -> Matcher:
        return self.pipe.make_matcher(self.examples)

    def score(self, voters: Sequence[str]) -> dict[str, Any]:
        self.vote(voters)
        return self.pipe.score(self.examples)

    def score_baseline(self) -> dict[str, Any]:
        guesses = relate_every_pair((each.candidates for each in self.batches), self.matcher.golds)
        return score_matches(self.matcher(guesses), self.matcher.prefix)

    def vote(
        self, voters: Sequence[str], threshold: float | None = None
    ) -> list[tuple[Relation, ...]]:
        """Put on the Docs what these voters find, and return it."""
        own = self.pipe, [each.only(voters) for each in self.batches]
        for pipe, batches in (own, *self.others):
            setting = pipe.decoder.threshold
            pipe.set_threshold(setting if threshold is None else threshold)
            for predictions in batches:
                pipe.set_annotations(predictions.candidates.docs, predictions)
            pipe.set_threshold(setting)
        return [get_relations(example.predicted) for example in self.examples]


def score_corpus(run: CorpusPredictions) -> dict[str, Any]:
    """The committee's scores and their calibration, with each voter's scores under `voters`."""
    voters = run.pipe.voters
    return {
        **run.score(voters),
        **report_confidence(run.vote(voters, LEAST_SCORE), run.matcher),
        "voters": {name: run.score([name]) for name in voters},
    }


def can_find_arguments(nlp: Language) -> bool:
    """Whether a component finds entities of a type that the relation pipe knows."""
    pipe = get_relation_pipe(nlp)
    names = [*components_that_set(nlp, "doc.ents"), *components_that_set(nlp, "doc.spans")]
    labels = {k for name in {*names} - {NAME_TAGGER} for k in nlp.pipe_labels.get(name, ())}
    return any(pipe.generator.label_map.get(label, label) in pipe.types for label in labels)


def reads_strings(nlp: Language) -> bool:
    """Whether the pipeline is scored end to end by default: it is unless training was not."""
    dev = nlp.config["corpora"].get("dev", {})
    return dev.get("entities") != "gold" and can_find_arguments(nlp)


def predict_corpus(nlp: Language, path: Path, *, gold_entities: bool = True) -> CorpusPredictions:
    schema = get_relation_pipe(nlp).learned.schema
    golds = list(read_gold(nlp.vocab, path, check_vectors=schema.vectors is not None))
    if schema.base is not None and (schema.vectors or "DEP" in schema.annotations):
        check_parsed_by(golds, schema.base, str(path))
    return predict_golds(nlp, golds, gold_entities=gold_entities)


def predict_golds(nlp: Language, golds: list[Doc], *, gold_entities: bool) -> CorpusPredictions:
    """With gold entities the pipes read the Docs' parse. Otherwise all starts from their text."""
    pipe, *others = relation_pipes(nlp)
    stream: Iterable[Doc] = tqdm(golds, "Scoring", unit=" docs", leave=False)
    if gold_entities:
        stream = (with_gold_entities(doc, pipe.generator.spans_key).predicted for doc in stream)
    else:
        raws = batch_by_size(
            (RawText(d.text) for d in stream), lambda raw: len(raw.text), _BATCH_CHARACTERS
        )
        stream = (doc for batch in raws for doc in find_arguments(nlp, batch))

    def predict(each: RelationVoter, docs: Iterable[Doc]) -> list[Predictions]:
        return predict_docs(nlp, each, docs, after=encoders_of(nlp, each) if gold_entities else ())

    batches = predict(pipe, stream)
    docs = [doc for batch in batches for doc in batch.candidates.docs]
    pipe.generator.require_known_type(docs, pipe.types)
    voters = {each.name for each in (pipe, *others)}
    rulers = {*components_that_set(nlp, "doc._.relations")} - voters
    if rulers:
        docs = [*nlp.pipe(docs, disable={*nlp.pipe_names} - rulers)]
    examples = [*map(Example, docs, golds, strict=True)]
    return CorpusPredictions(pipe, examples, batches, [(p, predict(p, docs)) for p in others])
