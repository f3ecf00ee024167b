"""From batches of input items to encoded results, in memory that does not grow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.facts import count_facts
from ..annotation.limits import LimitError
from ..annotation.relations import count_relations
from ..arrays.batching import batch_by_size
from ..errors import RelvoteError
from ..formats.docs import add_spans, raw_text
from ..formats.record import Record, error_context
from ..io.provenance import fingerprint, pipeline_name, set_stamp
from ..pipeline.components import components_that_set, entity_components, relation_pipes
from ..pipeline.running import find_arguments, find_relations
from ..text.blocks import ACTIVATIONS
from ..text.tokenization import RawText
from .items import Item
from .loading import get_spans_key

# So many Docs are one batch of a pipeline for raw text. More would leave it a small, slow rest.
_BATCH_DOCS, _BATCH_CHARACTERS = 256, 40_000
# spaCy forgets the words that it meets in a memory zone, and tokenises them again each time. So
# the zones begin only once the vocabulary has had this much text from which to learn the common.
_REMEMBERED_CHARACTERS = 500_000


@dataclass(frozen=True)
class Result[Encoded]:
    encoded: Encoded
    # The documents, tokens, relations and facts, and the texts that are not blank.
    counts: dict[str, int]
    faults: list[str]


def make_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    return batch_by_size(items, _count_characters, _BATCH_CHARACTERS, _BATCH_DOCS)


def _count_characters(item: Item) -> int:
    return len(item.fields.get("text", ""))


class Annotator[Encoded]:
    """`encode` must keep no Doc or Span: their strings are freed when it returns."""

    def __init__(
        self, nlp: Language, encode: Callable[[Sequence[Doc], str | None], Encoded]
    ) -> None:
        self._nlp, self._encode = nlp, encode
        self._spans_key = get_spans_key(nlp)
        bases = (voter.learned.schema.base for voter in relation_pipes(nlp))
        self._base = next(bases, None) or pipeline_name(nlp)
        self._vectors = fingerprint(nlp.vocab)
        self._recognisers = [*entity_components(nlp), *components_that_set(nlp, "doc.spans")]
        self._n_characters = 0

    def __call__(self, items: Sequence[Item]) -> Result[Encoded]:
        forgets = self._n_characters > _REMEMBERED_CHARACTERS
        self._n_characters += sum(map(_count_characters, items))
        with self._nlp.memory_zone() if forgets else nullcontext():
            faults: dict[int, str] = {}
            docs = self._annotate(dict(enumerate(items)), faults)
            counts = {"documents": len(docs), "tokens": sum(map(len, docs))}
            counts["relations"] = sum(map(count_relations, docs))
            counts["facts"] = sum(map(count_facts, docs))
            counts["texts"] = sum(not all(token.is_space for token in doc) for doc in docs)
            encoded = self._encode(docs, self._spans_key)
        # A file's name, or the value at fault, need not be valid Unicode.
        messages = [faults[n].encode(errors="backslashreplace").decode() for n in sorted(faults)]
        return Result(encoded, counts, messages)

    def _annotate(self, items: dict[int, Item], faults: dict[int, str]) -> list[Doc]:
        records, inputs = {}, {}
        for number, item in items.items():
            try:
                with error_context(item.place):
                    records[number], inputs[number] = self._prepare(item)
            except RelvoteError as error:
                faults[number] = str(error)
        docs: dict[int, Doc] = {}
        try:
            for given in (False, True):
                numbers = [n for n in inputs if ("spans" in items[n].fields) == given]
                skipped = self._recognisers if given else []
                found = find_arguments(self._nlp, [inputs[n] for n in numbers], skip=skipped)
                for number, doc in zip(numbers, found, strict=True) if given else ():
                    add_spans(doc, records[number], self._spans_key)
                found = find_relations(self._nlp, found, skip=skipped)
                docs.update(zip(numbers, found, strict=True))
        except LimitError as error:
            if len(inputs) > 1:
                return [doc for n in inputs for doc in self._annotate({n: items[n]}, faults)]
            faults.update({number: f"{items[number].place}: {error}" for number in inputs})
            return []
        for number, doc in docs.items():
            doc.user_data.pop(ACTIVATIONS, None)  # type: ignore[call-overload]
            id, meta = records[number].id, records[number].meta
            set_stamp(doc, base=self._base, vectors=self._vectors, id=id, meta=meta)
        return [doc for _, doc in sorted(docs.items())]

    def _prepare(self, item: Item) -> tuple[Record, RawText]:
        if item.fault is not None:
            raise ValueError(item.fault)
        record = Record.model_validate({"spans": [], "relations": [], **item.fields})
        return record, raw_text(record, self._nlp)
