"""The `entity_tagger` component."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import torch
from spacy.attrs import ENT_IOB
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.util import filter_spans
from spacy.vocab import Vocab
from thinc.api import Model, set_dropout_rate, torch2xp, xp2torch
from torch import Tensor

from ...annotation.arguments import (
    NESTED_SHARE,
    OVERLAPPING_KEY,
    add_arguments,
    extent_and_type,
    find_entities,
    get_arguments,
    move_span,
    set_entity_score,
)
from ...arrays.keys import Array
from ...errors import RelvoteError, check_range, check_version
from ...layers.encoding import encoder_width
from ...networks.span_classifier import SpanClassifier
from ...pairs.tokens import Tokens
from ..batched import BatchedPipe
from ..factories import LOCK_ENTITIES
from .gold import align_gold
from .loss import tagger_loss
from .spans import choose_spans, make_spans, propose_spans
from .stops import count_included, include_stops

_FORMAT_VERSION = 1
# A span may be this many times as long as the longest in the training data.
_LENGTH_SLACK = 1.5


class EntityTagger(BatchedPipe):
    """Finds entities, which nest and overlap if those of its training data do."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        spans_key: str | None,
        threshold: float,
        mistakes: float,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        super().__init__(vocab, model, name)
        check_range("threshold", threshold, 0.01, 1)
        if not 0 <= mistakes <= 1:
            raise RelvoteError(f"The setting 'mistakes' is {mistakes}. It must be from 0 to 1.")
        self.spans_key, self.threshold, self.mistakes = spans_key, threshold, mistakes
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"format_version": _FORMAT_VERSION, "labels": []}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return self.cfg["labels"]

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if "longest" in self.cfg:
            raise RelvoteError(f"To add {label!r} to a trained entity_tagger, initialise it again.")
        self.cfg["labels"].append(label)
        return 1

    def predict(self, docs: Iterable[Doc]) -> list[list[tuple[Span, float]] | None]:
        """Each Doc's entities with their scores, or None if it keeps those that it came with."""
        docs = list(docs)
        is_open = [LOCK_ENTITIES not in doc.user_data for doc in docs]
        found = iter(self._find([*compress(docs, is_open)]))
        return [next(found) if each else None for each in is_open]

    def set_annotations(
        self, docs: Iterable[Doc], scores: list[list[tuple[Span, float]] | None]
    ) -> None:
        for doc, found in zip(docs, scores, strict=True):
            if found is not None:
                spans = [span for span, _ in found]
                add_arguments(doc, spans, in_group=self.cfg["is_nested"])
                if self.spans_key is not None:
                    doc.spans[self.spans_key] = get_arguments(doc, None)
                for span, score in found:
                    set_entity_score(span, score)

    def _add_gradients(self, examples: list[Example], drop: float) -> float:
        """The model has its own dropout, so `drop` only reaches an encoder of spaCy's."""
        docs = [example.predicted for example in examples]
        tokens = Tokens.of_words(docs)
        set_dropout_rate(self.model, drop)
        outputs, backprop = self.model.begin_update(docs)
        if not len(tokens.words):
            backprop([0 * each for each in outputs])
            return 0.0
        values = xp2torch(self.model.ops.xp.concatenate(outputs), requires_grad=True)
        tags = np.array([*map(get_string_id, self.cfg["tags"])], np.uint64)
        gold = align_gold(
            examples, tokens, self.spans_key, self.labels, tags, strip_stops=self.cfg["has_stops"]
        )
        loss, *judged = tagger_loss(
            self._head,
            values[tokens.sources],
            tokens,
            gold,
            longest=self.cfg["longest"],
            dropout=self.model.attrs["dropout"],
        )
        loss.backward()
        gradient: Any = torch2xp(cast(Tensor, values.grad), ops=self.model.ops)
        backprop([gradient[start:end] for start, end in pairwise(tokens.source_starts)])
        self._pass_on_mistakes(docs, self._choose(docs, tokens, *judged, taken=set()))
        return loss.item()

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        """Learn the types, their greatest length and whether they nest, and draw fresh weights."""
        validate_get_examples(get_examples, "EntityTagger.initialize")
        names, tags = {*(labels or ()), *(() if "longest" in self.cfg else self.labels)}, set()
        longest, n_spans, n_flat, n_stops, sample = 1, 0, 0, 0, list[Doc]()
        for example in get_examples():
            if len(sample) < 10:
                sample.append(example.predicted)
            entities = find_entities(example.reference, self.spans_key) or ()
            names.update(span.label_ for span in entities)
            tags.update(example.reference.to_array("TAG").tolist())
            for span in entities:
                longest = max(longest, len(span), len(move_span(span, example.predicted)))
            n_spans, n_flat = n_spans + len(entities), n_flat + len(filter_spans(entities))
            n_stops += count_included(example.predicted, entities)
        if not names:
            raise RelvoteError(
                "entity_tagger has nothing to learn: no training example has entities."
            )
        self.cfg.update(labels=sorted(names), longest=math.ceil(_LENGTH_SLACK * longest))
        self.cfg["is_nested"] = n_flat < (1 - NESTED_SHARE) * n_spans
        self.cfg["has_stops"] = n_stops > 0
        self.cfg["tags"] = [self.vocab.strings[key] for key in sorted(tags - {0})]
        tok2vec = self.model.get_ref("tok2vec")
        sizes = {"input_width": encoder_width(tok2vec, sample, nlp), "n_labels": len(names)}
        sizes |= {"hidden_width": self.model.attrs["hidden_width"], "n_tags": len(self.cfg["tags"])}
        shim: Any = self.model.shims[0]
        shim.create(sizes)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return (
            {}
            if self.scorer is None
            else self.scorer(examples, **{**options, "spans_key": self.spans_key})
        )

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        check_version(self.cfg["format_version"], _FORMAT_VERSION, f"The pipe in {path}")
        return self

    @property
    def _head(self) -> SpanClassifier:
        shim: Any = self.model.shims[0]
        return shim.module

    @torch.inference_mode()
    def _find(self, docs: list[Doc]) -> list[list[tuple[Span, float]]]:
        head, tokens = self._head, Tokens.of_words(docs)
        if not len(tokens.words):
            return [[] for _ in docs]
        states = xp2torch(self.model.ops.xp.concatenate(self.model.predict(docs)))
        states = states[tokens.sources] if tokens.cleaned else states
        # A listener answers with zeros where its component has not run.
        if not states[0].any():
            raise RelvoteError(
                "entity_tagger listens to an encoder that has not run. Put that before it."
            )
        starts, ends = propose_spans(
            tokens, head.edges(states).sigmoid().cpu().numpy(), self.cfg["longest"]
        )
        probabilities = head(states, starts, ends, dropout=0.0).softmax(1).cpu().numpy()
        # These are the tokens of an earlier component's entities, and those that it blocked.
        iob = np.concatenate([doc.to_array(ENT_IOB) for doc in docs])[tokens.sources]
        taken = set(np.flatnonzero(iob % 2).tolist())
        return self._choose(docs, tokens, starts, ends, probabilities, taken=taken)

    def _choose(
        self, docs: list[Doc], tokens: Tokens, *judged: Array, taken: set[int]
    ) -> list[list[tuple[Span, float]]]:
        found = choose_spans(
            *judged, threshold=self.threshold, is_nested=self.cfg["is_nested"], taken=taken
        )
        spans = make_spans(docs, tokens, found, self.labels)
        return [*map(include_stops, docs, spans, strict=True)] if self.cfg["has_stops"] else spans

    def _pass_on_mistakes(self, docs: list[Doc], found: list[list[tuple[Span, float]]]) -> None:
        """In some training Docs, wrong entities replace the gold arguments that they touch.

        The relation pipe that is updated next then learns from the entities that it will meet.
        """
        key = self.spans_key or OVERLAPPING_KEY
        for doc, own in zip(docs, found, strict=True):
            if key in doc.spans and random.random() < self.mistakes:
                golds = {extent_and_type(span): span for span in doc.spans[key]}
                spans = {extent_and_type(span): span for span, _ in own}
                wrong = {i for k in spans.keys() - golds.keys() for i in range(*k[:2])}
                if wrong and len(spans) <= 2 * len(golds) + 2:
                    apart = {k: s for k, s in golds.items() if wrong.isdisjoint(range(*k[:2]))}
                    doc.spans[key] = [*(spans | apart).values()]
