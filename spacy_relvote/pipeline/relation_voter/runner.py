"""Running a committee over the pairs of some Docs: forward to predict, and back to learn."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.tokens import Doc
from thinc.api import to_numpy

from ...arrays.batching import batch_by_size
from ...arrays.keys import Array
from ...arrays.memory import trim_periodically
from ...arrays.ragged import RaggedArray
from ...features.schema import Schema
from ...features.table import Features
from ...layers.batch import Batch
from ...layers.committee import Committee, get_tok2vec
from ...layers.encoding import Encoding
from ...layers.loss import bag_cross_entropy, cross_entropy
from ...pairs.classes import Classes
from ...pairs.gold_facts import BagTargets
from .training_pairs import TrainingPairs


class CommitteeRunner:
    """The committee's encoder, if it has one, runs here once, on the Docs numbered in `needed`."""

    def __init__(
        self,
        model: Committee,
        schema: Schema,
        docs: Sequence[Doc],
        needed: Array,
        *,
        batch_tokens: int,
        is_train: bool,
    ) -> None:
        self._model, self._schema, self._docs = model, schema, docs
        self._batch_tokens = batch_tokens
        self._encoding = None
        if (tok2vec := get_tok2vec(model)) is not None and docs:
            width = schema.encoded_width
            self._encoding = Encoding(tok2vec, docs, needed, width, is_train=is_train)

    def predict(
        self, blocks: Iterable[Features], voters: Sequence[str], out: Array, cascade: float
    ) -> None:
        """Fill `out` with (voters, pairs, classes) probabilities.

        Where the first voter gives a relation less than `cascade`, the others are not asked.
        """
        for features in blocks:
            self._predict_block(features, voters, out[:, : len(features)], cascade)
            out = out[:, len(features) :]

    def _predict_block(
        self, features: Features, voters: Sequence[str], out: Array, cascade: float
    ) -> None:
        n_first = 1 if cascade else len(voters)
        for pairs, batch in self._batches(features):
            out[:n_first, pairs] = self._probabilities(batch, voters[:n_first])
        out[n_first:] = np.nan
        if voters[n_first:] and len(kept := np.flatnonzero(out[0, :, 0] < 1 - cascade)):
            for pairs, batch in self._batches(features.take(kept)):
                out[n_first:, kept[pairs]] = self._probabilities(batch, voters[n_first:])

    def update(self, by_doc: dict[int, TrainingPairs], classes: Classes) -> float:
        """Add up the gradients of each Doc's pairs, by its number, and return the mean loss."""
        loss = self._backprop(by_doc, classes) if by_doc else 0.0
        # A listener's component waits for a gradient, even from a batch without pairs.
        if self._encoding is not None:
            self._encoding.backprop()
        return loss

    def _probabilities(self, batch: Batch, voters: Sequence[str]) -> Array:
        return to_numpy(self._model.ops.softmax(self._model.predict((batch, voters))))

    def _backprop(self, by_doc: dict[int, TrainingPairs], classes: Classes) -> float:
        model, total = self._model, 0.0
        doc_starts = np.cumsum([0, *map(len, self._docs)])[[*by_doc]]
        features = Features.concatenate([each.features for each in by_doc.values()], doc_starts)
        targets = np.concatenate([each.distributions[each.rows] for _, each in by_doc.values()])
        if bags := [each for _, each in by_doc.values() if isinstance(each, BagTargets)]:
            return self._backprop_bags(features, targets, bags, classes)
        for pairs, batch in self._batches(features):
            wanted = model.ops.xp.asarray(targets[pairs])
            # One voter at a time, so that only its activations are in memory.
            for voter in model.ref_names:
                logits, backprop = model.begin_update((batch, [voter]))
                loss, d_logits = cross_entropy(logits, wanted, model.attrs["label_smoothing"])
                backprop(d_logits / len(features))
                total += loss
        return total / (len(features) * len(model.ref_names))

    def _backprop_bags(
        self, features: Features, targets: Array, by_doc: Sequence[BagTargets], classes: Classes
    ) -> float:
        model, total = self._model, 0.0
        bags = RaggedArray(np.arange(len(features)), np.concatenate([t.sizes for t in by_doc]))
        turned = np.concatenate([each.turned for each in by_doc])
        columns = np.where(turned[:, None], classes.opposites, np.arange(len(classes)))
        costs = np.add.reduceat(features.lengths, bags.starts).tolist()
        for numbers in batch_by_size(range(len(costs)), costs.__getitem__, self._batch_tokens):
            own = bags.take(np.array(numbers))
            batch = Batch(
                features.take(own.values), self._schema, self._docs[0].vocab, self._encoding
            )
            for voter in model.ref_names:
                logits, backprop = model.begin_update((batch, [voter]))
                aligned = np.take_along_axis(to_numpy(logits[0]), columns[own.values], axis=1)
                smoothing = model.attrs["label_smoothing"]
                loss, d_aligned = bag_cross_entropy(
                    aligned, targets[numbers], own.lengths, smoothing
                )
                d_logits = np.take_along_axis(d_aligned, columns[own.values], axis=1)
                backprop(model.ops.xp.asarray(d_logits[None] / len(targets)))
                total += loss
            trim_periodically()
        return total / (len(targets) * len(model.ref_names))

    def _batches(self, features: Features) -> Iterator[tuple[Array, Batch]]:
        vocab = self._docs[0].vocab
        for pairs in features.batches(self._batch_tokens):
            yield pairs, Batch(features.take(pairs), self._schema, vocab, self._encoding)
            trim_periodically()
