"""Running a committee over the pairs of some Docs: forward to judge, and back as well to learn."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.tokens import Doc
from thinc.api import to_numpy

from ..features.schema import Schema
from ..features.table import Features
from ..layers.batch import Batch
from ..layers.committee import Committee, get_tok2vec
from ..layers.encoding import Encoding
from ..ragged import Array
from .heap import count_batch
from .lessons import Lesson, cross_entropy


class Pass:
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

    def judge(self, features: Features, voters: Sequence[str], out: Array, screen: float) -> None:
        """Fill `out` with (voters, pairs, classes) probabilities.

        Where the first voter gives a relation less than `screen`, it answers for all.
        """
        n_first = 1 if screen else len(voters)
        for pairs, batch in self._batches(features):
            out[:, pairs] = self._probabilities(batch, voters[:n_first])
        if voters[n_first:] and len(kept := np.flatnonzero(out[0, :, 0] < 1 - screen)):
            for pairs, batch in self._batches(features.take(kept)):
                out[n_first:, kept[pairs]] = self._probabilities(batch, voters[n_first:])

    def learn(self, lessons: dict[int, Lesson]) -> float:
        """Add up the gradients of the lessons, by number of the Doc, and return the mean loss."""
        loss = self._backprop(lessons) if lessons else 0.0
        # A listener's component waits for a gradient, even from a batch without lessons.
        if self._encoding is not None:
            self._encoding.backprop()
        return loss

    def _probabilities(self, batch: Batch, voters: Sequence[str]) -> Array:
        return to_numpy(self._model.ops.softmax(self._model.predict((batch, voters))))

    def _backprop(self, lessons: dict[int, Lesson]) -> float:
        model, total = self._model, 0.0
        doc_starts = np.cumsum([0, *map(len, self._docs)])[[*lessons]]
        features = Features.concatenate([each.features for each in lessons.values()], doc_starts)
        targets = np.concatenate([each.targets[each.cases] for each in lessons.values()])
        for pairs, batch in self._batches(features):
            wanted = model.ops.xp.asarray(targets[pairs])
            # One voter at a time, so that only its activations are in memory.
            for voter in model.ref_names:
                logits, backprop = model.begin_update((batch, [voter]))
                loss, d_logits = cross_entropy(logits, wanted, model.attrs["label_smoothing"])
                backprop(d_logits / len(features))
                total += loss
        return total / (len(features) * len(model.ref_names))

    def _batches(self, features: Features) -> Iterator[tuple[Array, Batch]]:
        vocab = self._docs[0].vocab
        for pairs in features.batches(self._batch_tokens):
            yield pairs, Batch(features.take(pairs), self._schema, vocab, self._encoding)
            count_batch()
