"""Scoring the vote of finished runs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from spacy.training import Example
from spacy.util import load_model_from_config
from spacy.vocab import Vocab

from ..candidates import Candidates
from ..errors import RelvoteError
from ..labels import Classes
from ..pipeline.corpus import get_voter, read_examples
from ..pipeline.pipe import RelationVoter
from ..pipeline.predictions import Predictions
from .runs import Run


class Judge:
    """Reads a corpus, and finds its candidates, once for all the runs that agree on them."""

    def __init__(self, vocab: Vocab, corpus: Path) -> None:
        self._vocab, self._corpus = vocab, corpus
        self._setups: dict[str, tuple[RelationVoter, list[Example], Candidates]] = {}

    def score(self, name: str, runs: list[Run]) -> dict[str, Any]:
        """The scores of a committee made of all the runs' voters."""
        keys = {_setup_key(run) for run in runs}
        if len(keys) > 1:
            raise RelvoteError(f"The runs of '{name}' differ in their candidates or classes.")
        record = runs[0].record()
        if (key := keys.pop()) not in self._setups:
            nlp = load_model_from_config(runs[0].config, vocab=self._vocab)
            pipe, examples = get_voter(nlp), list(read_examples(nlp, path=self._corpus))
            docs = [example.predicted for example in examples]
            candidates, _ = pipe.finder(docs, record["annotations"], record["types"])
            self._setups[key] = pipe, examples, candidates
        pipe, examples, candidates = self._setups[key]

        classes = Classes(record["classes"])
        probabilities = np.concatenate([run.probabilities(self._corpus) for run in runs])
        voters = [str(number) for number in range(len(probabilities))]
        pipe.set_annotations(
            candidates.docs, Predictions(candidates, classes, voters, probabilities)
        )
        assert pipe.scorer is not None
        return pipe.scorer(examples, symmetric=classes.symmetric, label_map=pipe.finder.label_map)


def _setup_key(run: Run) -> str:
    """All that scoring takes from a run, apart from its probabilities."""
    record, settings = run.record(), run.config["components"]["relation_voter"]
    learned = [record[name] for name in ("classes", "annotations", "types")]
    own = {name: value for name, value in settings.items() if name not in ("model", "features")}
    return json.dumps([learned, own], sort_keys=True)
