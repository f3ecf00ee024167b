"""Scoring the vote of finished runs."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.training import Example
from spacy.util import load_model_from_config
from spacy.vocab import Vocab

from ..calibration import Calibration
from ..candidates import Candidates
from ..errors import RelvoteError
from ..labels import Classes
from ..pipeline.components import get_voter
from ..pipeline.pipe import RelationVoter
from ..pipeline.predictions import Predictions
from ..training.confidence import fit_calibration
from ..training.corpus import read_examples
from .runs import Run


class Judge:
    """Reads each corpus, and finds its candidates, once for all the runs that agree on them."""

    def __init__(self, vocab: Vocab, corpora: list[Path]) -> None:
        """The first corpus is dev."""
        self._vocab, self._corpora = vocab, corpora
        self._setups: dict[str, tuple[RelationVoter, list[tuple[list[Example], Candidates]]]] = {}

    def score(self, name: str, runs: list[Run]) -> list[dict[str, Any]]:
        """For each corpus, the scores of a committee of all the runs' voters, calibrated on dev."""
        keys = {_setup_key(run) for run in runs}
        if len(keys) > 1:
            raise RelvoteError(f"The runs of '{name}' differ in their candidates, classes or vote.")
        if (key := keys.pop()) not in self._setups:
            self._setups[key] = self._set_up(runs[0])
        pipe, parts = self._setups[key]
        classes, label_map = Classes(runs[0].record()["classes"]), pipe.finder.label_map
        assert pipe.scorer is not None

        scores: list[dict[str, Any]] = []
        for corpus, (examples, candidates) in zip(self._corpora, parts, strict=True):
            probabilities = np.concatenate([run.probabilities(corpus) for run in runs])
            voters = [str(number) for number in range(len(probabilities))]
            raw = Predictions(
                candidates, classes, voters, probabilities, Calibration(), pipe.least_scores()
            )
            if not scores:
                calibration = fit_calibration([raw], examples, label_map)
            pipe.set_annotations(candidates.docs, replace(raw, calibration=calibration))
            scores.append(pipe.scorer(examples, symmetric=classes.symmetric, label_map=label_map))
        return scores

    def _set_up(self, run: Run) -> tuple[RelationVoter, list[tuple[list[Example], Candidates]]]:
        nlp, record = load_model_from_config(run.config, vocab=self._vocab), run.record()
        pipe, parts = get_voter(nlp), []
        for corpus in self._corpora:
            examples = list(read_examples(nlp, path=corpus))
            docs = [example.predicted for example in examples]
            candidates, _ = pipe.finder(docs, record["annotations"], record["types"])
            parts.append((examples, candidates.without({*map(tuple, record["unrelated"])})))
        return pipe, parts


def _setup_key(run: Run) -> str:
    """All that scoring takes from a run, apart from its probabilities."""
    record, settings = run.record(), run.config["components"]["relation_voter"]
    learned = [record[name] for name in ("classes", "annotations", "types", "unrelated")]
    own = {name: value for name, value in settings.items() if name not in ("model", "features")}
    return json.dumps([learned, own, settings["model"].get("vote")], sort_keys=True)
