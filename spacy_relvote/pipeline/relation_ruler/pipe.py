"""The `relation_ruler` component."""

import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...annotation.arguments import get_arguments
from ...annotation.relations import Relation, register_attribute, replace_relations
from ...annotation.storage import user_data
from ...errors import RelvoteError
from ...pairs.argument_table import Arguments
from ...pairs.generator import CandidateGenerator
from ...pairs.suggester import build_sentence_pairs
from ...pairs.tokens import ANNOTATIONS, SENTENCES, Tokens
from ...text.clean_doc import CleanDoc, clean_docs
from ..factories import FACTORY
from ..relation_voter.host import Host
from .matching import RuleMatcher
from .patterns import parse_rule

_FILE = "patterns.jsonl"
_ENTITY_COLUMNS: list[Any] = ["ENT_TYPE", "ENT_KB_ID", "ENT_ID", "ENT_IOB"]


class RelationRuler:
    """Writes a relation for each pair of entities that a pattern matches."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        spans_key: str | None,
        attribute: str,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        if not register_attribute(attribute):
            raise RelvoteError(
                f"Another package has registered doc._.{attribute}. Choose another name with "
                "the ruler's 'attribute' setting."
            )
        self.name, self.spans_key, self.scorer = name, spans_key, scorer
        self._host = Host(nlp, self)
        self.clear()

    @property
    def patterns(self) -> list[dict[str, Any]]:
        return deepcopy(self._patterns)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({rule.label for rule in self._matcher.rules}))

    @property
    def symmetric(self) -> set[str]:
        return {rule.label for rule in self._matcher.rules if rule.symmetric}

    def __len__(self) -> int:
        return len(self._patterns)

    def __contains__(self, label: str) -> bool:
        return label in self.labels

    def __call__(self, doc: Doc) -> Doc:
        replace_relations(doc, self.match(doc), self.name)
        return doc

    def match(self, doc: Doc) -> list[Relation]:
        """The relations, without writing them. Each has the `id` of its first matching pattern."""
        spans = get_arguments(doc, self.spans_key)
        if len(spans) < 2 or not self._patterns:
            return []
        tokens = self._read(doc)
        arguments = Arguments.locate(tokens, spans, [s.label_ for s in spans], [0] * len(spans))
        words = _annotated(tokens.cleaned[0], doc) if tokens.cleaned else doc
        places = zip(
            arguments.starts.tolist(), arguments.ends.tolist(), arguments.types, strict=True
        )
        edges = [*tokens.sentence_starts.tolist(), len(words)]
        found, symmetric = dict[tuple[object, ...], Relation](), self.symmetric
        for number, *ends in self._matcher(words, [Span(words, *each) for each in places], edges):
            rule = self._matcher.rules[number]
            ends = sorted(ends) if rule.label in symmetric else ends
            head, tail = (arguments.spans[end] for end in ends)
            relation = Relation(
                head,
                tail,
                rule.label,
                symmetric=rule.label in symmetric,
                id=rule.id,
                source=self.name,
            )
            found.setdefault((rule.label, *ends), relation)
        return [*found.values()]

    def add_patterns(self, patterns: Iterable[dict[str, Any]]) -> None:
        """If one of them has a fault, none is added."""
        if isinstance(patterns, dict | str):
            raise RelvoteError("add_patterns takes a list of patterns, each a dict.")
        patterns = list(patterns)
        try:
            self._add(self._matcher, patterns)
        except RelvoteError:
            del self._matcher
            raise
        self._patterns += deepcopy(patterns)

    def remove(self, label: str) -> None:
        if label not in self:
            raise RelvoteError(f"{self.name} has no pattern with the label {label!r}.")
        self._replace([entry for entry in self._patterns if entry["label"] != label])

    def clear(self) -> None:
        self._patterns: list[dict[str, Any]] = []
        vars(self).pop("_matcher", None)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        patterns: Iterable[dict[str, Any]] | None = None,
    ) -> None:
        """Replace the patterns, if any are given."""
        if patterns is not None:
            self._replace(patterns)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Beside a `relation_voter`, that scores the relations of both."""
        if self.scorer is None or FACTORY in map(self._factory, self._host.nlp.pipe_names):
            return {}
        return self.scorer(examples, **{"symmetric": self.symmetric, **options})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps({"patterns": self._patterns})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._replace(srsly.msgpack_loads(bytes_data)["patterns"])

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        srsly.write_jsonl(Path(path, _FILE), self._patterns)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._replace(srsly.read_jsonl(Path(path, _FILE)))

    @cached_property
    def _matcher(self) -> RuleMatcher:
        self._add(matcher := RuleMatcher(self._host.nlp.vocab), self._patterns)
        return matcher

    def _factory(self, name: str) -> str:
        return self._host.nlp.get_pipe_meta(name).factory

    def _replace(self, patterns: Iterable[dict[str, Any]]) -> Self:
        patterns, matcher = deepcopy(list(patterns)), RuleMatcher(self._host.nlp.vocab)
        self._add(matcher, patterns)
        self._patterns, self._matcher = patterns, matcher
        return self

    def _add(self, matcher: RuleMatcher, patterns: list[dict[str, Any]]) -> None:
        for number, entry in enumerate(patterns, start=1):
            try:
                matcher.add(parse_rule(entry, self._host.nlp))
            except (ValueError, TypeError, re.error) as error:
                cause = " ".join(str(error).split()).rstrip(".")
                raise RelvoteError(f"Pattern {number}, {entry!r:.200}: {cause}.") from error

    def _read(self, doc: Doc) -> Tokens:
        """The clean words. They are parsed again only for patterns that read tags or arcs."""
        needed = self._matcher.attributes & ANNOTATIONS.keys()
        for name in needed:
            if not doc.has_annotation(name):
                raise RelvoteError(
                    f"A pattern of {self.name} reads {name}, which the Doc lacks. Put a "
                    f"{ANNOTATIONS[name]} before the ruler."
                )
        generator = CandidateGenerator(build_sentence_pairs(), self.spans_key, {})
        cleaned = self._host.clean([doc], generator, needed) if needed else clean_docs([doc])
        return Tokens([doc], {SENTENCES}, cleaned)


def _annotated(clean: CleanDoc, source: Doc) -> Doc:
    """The clean words with the arcs, entities and extension values that patterns may read."""
    doc = clean.doc.copy()
    if doc.has_annotation("DEP"):
        arcs: Any = np.column_stack([clean.heads.astype(np.uint64), doc.to_array("DEP")])
        doc.from_array(["HEAD", "DEP"], arcs)
    doc.from_array(_ENTITY_COLUMNS, source.to_array(_ENTITY_COLUMNS)[clean.source_tokens])
    offsets = dict(
        zip(
            source.to_array("IDX")[clean.source_tokens].tolist(),
            doc.to_array("IDX").tolist(),
            strict=True,
        )
    )
    for key, value in user_data(source).items():
        match key:
            case ("._.", name, offset, None) if offset in offsets:
                user_data(doc)["._.", name, offsets[offset], None] = value
    return doc
