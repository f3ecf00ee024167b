"""What our trainable pipes share."""

from collections.abc import Iterable, Iterator

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from ..arrays.batching import batch_by_size
from ..errors import check_range

# Bounds the memory for a batch, however long its Docs are.
_TOKENS_AT_ONCE = 50_000


class BatchedPipe(TrainablePipe):
    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """As for any spaCy pipe, but a batch also ends at a number of tokens."""
        for docs in batch_by_size(stream, len, _TOKENS_AT_ONCE, batch_size):
            try:
                self._annotate(docs)
                yield from docs
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        check_range("dropout", drop, 0, 1)
        losses[self.name] = losses.get(self.name, 0.0) + self._add_gradients(examples, drop)
        if sgd:
            self.finish_update(sgd)
        return losses

    def _add_gradients(self, examples: list[Example], drop: float) -> float:
        """Returns the loss."""
        raise NotImplementedError

    def _annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))
