"""What our trainable pipes share."""

from collections.abc import Iterable, Iterator

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from ..arrays.batching import batch_by_size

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

    def _annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))
