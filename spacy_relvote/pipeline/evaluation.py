"""Scoring a trained pipeline on a corpus, as a committee and voter by voter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from .base import check_parsed_by
from .confidence import report_confidence
from .corpus import get_voter, predict_parsed, read_examples
from .pipe import RelationVoter
from .predictions import Predictions
from .scorer import Matches, count_matches


@dataclass(frozen=True)
class CorpusPredictions:
    """Each voter's probabilities for a corpus, so that any subset can vote without another run."""

    pipe: RelationVoter
    examples: list[Example]
    batches: list[Predictions]

    def score(self, voters: Sequence[str]) -> dict[str, Any]:
        self._vote(voters)
        return self.pipe.score(self.examples)

    def count_matches(self, voters: Sequence[str]) -> list[Matches]:
        self._vote(voters)
        symmetric, label_map = self.pipe.learned.classes.symmetric, self.pipe.finder.label_map
        return count_matches(self.examples, symmetric=symmetric, label_map=label_map)

    def _vote(self, voters: Sequence[str]) -> None:
        for predictions in self.batches:
            self.pipe.set_annotations(predictions.candidates.docs, predictions.only(voters))


def evaluate(nlp: Language, path: Path, *, gold_entities: bool = True) -> dict[str, Any]:
    """The committee's scores and their calibration, with each voter's scores under `voters`."""
    run = predict_corpus(nlp, path, gold_entities=gold_entities)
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
    examples = list(read_examples(nlp, path=path))
    if schema.base is not None:
        check_parsed_by(examples, schema.base, str(path))
    if not gold_entities:
        with nlp.select_pipes(enable=nlp.pipe_names[: nlp.pipe_names.index(pipe.name)]):
            parsed = nlp.pipe(_bare_copy(example.reference) for example in examples)
            for doc, example in zip(parsed, _progress(examples, "Parsing"), strict=True):
                example.predicted = doc
    docs = [example.predicted for example in examples]
    pipe.finder.require_known_type(docs, schema.types)

    return CorpusPredictions(pipe, examples, predict_parsed(nlp, _progress(docs, "Scoring")))


def _progress(items: list[Any], title: str) -> Iterable[Any]:
    return tqdm(items, desc=title, unit=" docs", leave=False)


def _bare_copy(doc: Doc) -> Doc:
    """The Doc's tokens and sentences, and nothing else."""
    return Doc(
        doc.vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        sent_starts=[token.is_sent_start for token in doc],
    )
