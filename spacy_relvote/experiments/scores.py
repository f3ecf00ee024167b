"""Scoring the vote of finished runs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from spacy.training import Example
from spacy.util import load_model_from_config
from spacy.vocab import Vocab

from ..decoding.predictions import Predictions
from ..errors import RelvoteError
from ..evaluation.confidence import fit_decoder
from ..evaluation.scorer import make_matcher
from ..pairs.candidates import Candidates
from ..pairs.classes import Classes
from ..pairs.generator import Scope
from ..pipeline.components import get_relation_pipe
from ..pipeline.relation_voter.pipe import RelationVoter
from ..training.corpus import read_examples
from .runs import Run

# The pipe with its settings, and the examples and candidates of each corpus.
_Setup = tuple[RelationVoter, list[tuple[list[Example], Candidates]]]


class GridScorer:
    """Reads each corpus, and finds its candidates, once for all the runs that agree on them."""

    def __init__(self, vocab: Vocab, corpora: list[Path]) -> None:
        """The first corpus is dev."""
        self._vocab, self._corpora = vocab, corpora
        self._setups: dict[str, _Setup] = {}

    def score(self, name: str, runs: list[Run]) -> list[dict[str, Any]]:
        """For each corpus, the scores of a committee of all the runs' voters, calibrated on dev."""
        keys = {_setup_key(run) for run in runs}
        if len(keys) > 1:
            raise RelvoteError(f"The runs of '{name}' differ in their candidates, classes or vote.")
        if (key := keys.pop()) not in self._setups:
            self._setups[key] = self._set_up(runs[0])
        pipe, parts = self._setups[key]
        record = runs[0].record()
        classes, decoder = Classes(record["classes"]), pipe.decoder.from_cfg(record)
        options: dict[str, Any] = {"label_map": pipe.generator.label_map}
        options |= {"symmetric": classes.symmetric, "spans_key": pipe.generator.spans_key}
        assert pipe.scorer is not None

        scores: list[dict[str, Any]] = []
        for corpus, (examples, candidates) in zip(self._corpora, parts, strict=True):
            probabilities = np.concatenate([run.probabilities(corpus) for run in runs])
            voters = [str(number) for number in range(len(probabilities))]
            predictions = Predictions(candidates, classes, voters, probabilities)
            if not scores:
                matcher = make_matcher([eg.reference for eg in examples], **options)
                pipe.decoder = fit_decoder(
                    decoder,
                    [predictions],
                    matcher,
                    cascade=pipe.model.attrs["cascade"] and len(runs) == 1,
                )
            pipe.set_annotations(candidates.docs, predictions)
            own = pipe.scorer(examples, **options)
            # A grid's settings and tables have one name for each score, whatever it counts.
            scores.append({key.replace("fact_", "rel_"): value for key, value in own.items()})
        return scores

    def _set_up(self, run: Run) -> _Setup:
        nlp, record = load_model_from_config(run.config, vocab=self._vocab), run.record()
        pipe, scope, parts = get_relation_pipe(nlp), Scope.from_cfg(record), []
        pipe.generator = pipe.generator.fitted(scope)
        for corpus in self._corpora:
            examples = list(read_examples(nlp, path=corpus))
            docs = [example.predicted for example in examples]
            candidates, _ = pipe.generator(docs, record["annotations"], record["types"])
            parts.append((examples, candidates.without(scope.unrelated)))
        return pipe, parts


def _setup_key(run: Run) -> str:
    """All that scoring takes from a run, apart from its probabilities."""
    record, settings = run.record(), run.config["components"]["relation_voter"]
    learned = [record[name] for name in ("classes", "annotations", "types")]
    learned.append(Scope.from_cfg(record).to_cfg())
    own = {name: value for name, value in settings.items() if name not in ("model", "features")}
    return json.dumps([learned, own, settings["model"].get("vote")], sort_keys=True)
