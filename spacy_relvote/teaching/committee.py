"""The committee between two rounds: trained quickly on the answers so far, and asked for votes."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import batched, count, islice

import numpy as np
from spacy.tokens import Doc
from spacy.util import fix_random_seed, load_model_from_config, registry
from thinc.api import Config

from ..arrays.keys import Array
from ..pairs.classes import BACKWARD
from ..pipeline.components import get_relation_pipe
from ..training.examples import with_gold_entities
from .pool import Pair, Pool, pair_key

_EPOCHS, _FEWEST_STEPS, _BATCH_SENTENCES = 5, 50, 32


class Committee:
    def __init__(self, config: Config, golds: Sequence[Doc], rng: np.random.Generator) -> None:
        fix_random_seed(int(rng.integers(2**31)))
        nlp = load_model_from_config(config, vocab=golds[0].vocab)
        self._pipe = get_relation_pipe(nlp)
        examples = [with_gold_entities(doc, None) for doc in golds]
        steps = max(_FEWEST_STEPS, _EPOCHS * len(examples) // _BATCH_SENTENCES)
        settings = {"optimizer": {**config["training"]["optimizer"], "total_steps": steps}}
        optimizer = registry.resolve(settings)["optimizer"]
        order = (n for _ in count() for n in rng.permutation(len(examples)).tolist())
        batches = batched(order, min(_BATCH_SENTENCES, len(examples)), strict=False)
        self._pipe.initialize(lambda: examples, nlp=nlp)
        for batch in islice(batches, steps):
            chosen = [examples[number] for number in batch]
            self._pipe.update(chosen, drop=config["training"]["dropout"], sgd=optimizer)
            optimizer.step_schedules()

    def vote(self, pool: Pool, pairs: Sequence[Pair]) -> Array:
        """(voters, pairs, labels) each label's probability, in the directions that are asked.

        It is 0 for a label that has had no example yet.
        """
        rows = {pair.key: row for row, pair in enumerate(pairs)}
        columns = {label: column for column, label in enumerate(pool.schema)}
        votes = np.zeros((len(self._pipe.voters), len(pairs), len(columns)), np.float32)
        for sentences in batched(sorted({key[0] for key in rows}), 256, strict=False):
            for key, head, label, shares in self._predict(pool, sentences):
                if (row := rows.get(key)) is not None:
                    pair = pairs[row]
                    asked = [pair.ends(q)[0] for q in pair.questions if q.label == label]
                    if asked and (head is None or head in asked):
                        votes[:, row, columns[label]] += shares
        return votes

    def _predict(self, pool: Pool, sentences: Sequence[int]) -> Iterator[tuple]:
        """For each pair and link: the pair's key, the head if any, the label, the votes."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            # The answers so far may lack some of the entity types.
            predictions = self._pipe.predict([pool.sentences[number] for number in sentences])
        arguments, classes = predictions.candidates.arguments, predictions.classes
        shares = predictions.probabilities @ classes.holds.astype(np.float32)
        for row, ends in enumerate(predictions.candidates.pairs.tolist()):
            first, second = (arguments.spans[number] for number in ends)
            key = pair_key(sentences[arguments.docs[ends[0]]], first, second)
            for column, (label, direction) in enumerate(classes.distinct_links):
                head = (second if direction == BACKWARD else first) if direction else None
                yield key, head, label, shares[:, row, column]
