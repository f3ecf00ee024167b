"""Scoring a trained pipeline on a corpus, as a committee and voter by voter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from tqdm import tqdm

from ..pipeline.components import (
    bare_copy,
    get_voter,
    predict_batches,
    predict_parsed,
    run_before_voter,
)
from ..pipeline.pipe import RelationVoter
from ..pipeline.predictions import Predictions
from ..pipeline.scorer import Matches, count_matches
from .base import check_parsed_by
from .confidence import report_confidence
from .corpus import read_gold, with_gold_entities


@dataclass(frozen=True)
class CorpusPredictions:
    """Each voter's probabilities for a corpus, so that any subset can vote without another run."""

    pipe: RelationVoter
    examples: list[Example]
    batches: list[Predictions]

    def score(self, voters: Sequence[str]) -> dict[str, Any]:
        self.vote(voters)
        return self.pipe.score(self.examples)

    def count_matches(self, voters: Sequence[str]) -> list[Matches]:
        self.vote(voters)
        symmetric, label_map = self.pipe.learned.classes.symmetric, self.pipe.finder.label_map
        return count_matches(self.examples, symmetric=symmetric, label_map=label_map)

    def vote(self, voters: Sequence[str]) -> None:
        for predictions in self.batches:
            self.pipe.set_annotations(predictions.candidates.docs, predictions.only(voters))


def evaluate(run: CorpusPredictions) -> dict[str, Any]:
    """The committee's scores and their calibration, with each voter's scores under `voters`."""
    voters = run.pipe.voters
    return {
        **run.score(voters),
        **report_confidence(run.batches, run.examples, run.pipe.finder.label_map),
        "voters": {name: run.score([name]) for name in voters},
    }


def predict_corpus(nlp: Language, path: Path, *, gold_entities: bool = True) -> CorpusPredictions:
    """Run the pipeline's selected voters on a corpus.

    With gold entities the pipe reads the corpus's parse. Otherwise the whole pipeline runs
    on the corpus's tokens.
    """
    pipe = get_voter(nlp)
    schema = pipe.learned.schema
    golds = list(read_gold(nlp.vocab, path))
    if schema.base is not None:
        check_parsed_by(golds, schema.base, str(path))
    if gold_entities:
        examples = [with_gold_entities(doc, pipe.finder.spans_key) for doc in golds]
    else:
        found = run_before_voter(nlp, map(bare_copy, _progress(golds, "Parsing")))
        examples = [Example(doc, gold) for doc, gold in zip(found, golds, strict=True)]
    docs = [example.predicted for example in examples]
    pipe.finder.require_known_type(docs, schema.types)
    stream = _progress(docs, "Scoring")
    batches = predict_parsed(nlp, stream) if gold_entities else predict_batches(pipe, stream)
    return CorpusPredictions(pipe, examples, batches)


def _progress(items: list[Any], title: str) -> Iterable[Any]:
    return tqdm(items, desc=title, unit=" docs", leave=False)
