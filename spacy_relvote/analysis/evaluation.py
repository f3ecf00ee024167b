"""Scoring a trained pipeline on a corpus, as a committee and voter by voter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from tqdm import tqdm

from ..annotation.relations import Relation, get_relations
from ..decoding.predictions import Predictions
from ..evaluation.confidence import LEAST_SCORE, decode_batches, report_confidence
from ..evaluation.matching import Matcher
from ..pipeline.components import bare_copy, get_relation_pipe, predict_docs
from ..pipeline.relation_voter.pipe import RelationVoter
from ..training.corpus import check_parsed_by, read_gold, with_gold_entities


@dataclass(frozen=True)
class CorpusPredictions:
    """Each voter's probabilities for a corpus, so that any subset can vote without another run."""

    pipe: RelationVoter
    examples: list[Example]
    batches: list[Predictions]

    @cached_property
    def matcher(self) -> Matcher:
        return self.pipe.make_matcher(self.examples)

    def score(self, voters: Sequence[str]) -> dict[str, Any]:
        self.vote(voters)
        return self.pipe.score(self.examples)

    def vote(self, voters: Sequence[str]) -> list[tuple[Relation, ...]]:
        """Put on the Docs what these voters find, and return it."""
        for predictions in self.batches:
            self.pipe.set_annotations(predictions.candidates.docs, predictions.only(voters))
        return [get_relations(example.predicted) for example in self.examples]


def score_corpus(run: CorpusPredictions) -> dict[str, Any]:
    """The committee's scores and their calibration, with each voter's scores under `voters`."""
    voters, lenient = run.pipe.voters, replace(run.pipe.decoder, threshold=LEAST_SCORE)
    return {
        **run.score(voters),
        **report_confidence(decode_batches(lenient, run.batches), run.matcher),
        "voters": {name: run.score([name]) for name in voters},
    }


def predict_corpus(nlp: Language, path: Path, *, gold_entities: bool = True) -> CorpusPredictions:
    """Run the pipeline's selected voters on a corpus.

    With gold entities the pipe reads the corpus's parse. Otherwise the whole pipeline runs
    on the corpus's tokens.
    """
    pipe = get_relation_pipe(nlp)
    schema = pipe.learned.schema
    golds = list(read_gold(nlp.vocab, path))
    if schema.base is not None:
        check_parsed_by(golds, schema.base, str(path))
    key = pipe.generator.spans_key
    docs = (with_gold_entities(d, key).predicted if gold_entities else bare_copy(d) for d in golds)
    stream = tqdm(docs, "Scoring", len(golds), unit=" docs", leave=False)
    batches = predict_docs(nlp, stream, parsed=gold_entities)
    found = [doc for batch in batches for doc in batch.candidates.docs]
    pipe.generator.require_known_type(found, schema.types)
    return CorpusPredictions(pipe, [*map(Example, found, golds, strict=True)], batches)
