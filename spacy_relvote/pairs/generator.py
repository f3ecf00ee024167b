"""From Docs to candidates, under a pipe's settings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from spacy.tokens import Doc

from ..annotation.arguments import get_arguments
from ..annotation.limits import MAX_ARGUMENTS, MAX_PAIRS, MAX_SPAN_TOKENS, check_limit
from ..errors import RelvoteError
from ..text.clean_doc import CleanDoc, clean_docs
from .argument_table import Arguments
from .candidates import Candidates, PairSuggester, TypePair
from .keys import LabelMap
from .suggester import Reach, SentencePairs
from .tokens import Tokens


class Scope(NamedTuple):
    """What training learns about which pairs to judge."""

    # These two apply where the pipe's settings leave them open.
    spans_key: str | None = None
    reach: Reach = Reach()
    # Pairs of these types are not judged.
    unrelated: frozenset[TypePair] = frozenset()
    # The model needs what cleaning would remove, so it reads Docs as they are.
    verbatim: bool = False
    # The corpus labelled facts, so pairs are judged in bags.
    facts: bool = False

    def to_cfg(self) -> dict[str, Any]:
        reach, unrelated = self.reach._asdict(), sorted(self.unrelated)
        return {**self._asdict(), "reach": reach, "unrelated": unrelated}

    @classmethod
    def from_cfg(cls, cfg: Mapping[str, Any]) -> Self:
        unrelated = frozenset(map(tuple, cfg.get("unrelated", ())))
        reach = Reach(**cfg.get("reach", {}))
        verbatim, facts = (cfg.get(name, False) for name in ("verbatim", "facts"))
        return cls(cfg.get("spans_key"), reach, unrelated, verbatim, facts)


@dataclass(frozen=True)
class CandidateGenerator:
    suggester: PairSuggester
    spans_key: str | None
    label_map: LabelMap
    verbatim: bool = False
    facts: bool = False

    def __call__(
        self,
        docs: Sequence[Doc],
        annotations: Collection[str],
        known: Collection[str] | None,
        cleaned: Mapping[int, CleanDoc] | None = None,
    ) -> tuple[Candidates, set[str]]:
        """The candidates among arguments of the `known` types, and the other types that occur.

        A type that the label map sends to None is left out of both. Unless copies of the
        Docs are given as `cleaned`, they are made here, with the Docs' own parse.
        """
        spans, types, owners = [], [], []
        unknown = set()
        for number, doc in enumerate(docs):
            found = get_arguments(doc, self.spans_key)
            if len(doc) > MAX_SPAN_TOKENS or len(found) > MAX_ARGUMENTS:
                check_limit(len(found), MAX_ARGUMENTS, "entities", doc[:9])
                longest = max(map(len, found), default=0)
                check_limit(longest, MAX_SPAN_TOKENS, "tokens in one entity", doc[:9])
            for span in found:
                name = self.label_map.get(span.label_, span.label_)
                if name is None:
                    continue
                if known is not None and name not in known:
                    unknown.add(name)
                    continue
                spans.append(span)
                types.append(name)
                owners.append(number)
        if cleaned is None and not self.verbatim:
            cleaned = clean_docs(docs)
        tokens = Tokens(docs, annotations, {} if self.verbatim else cleaned or {})
        arguments = Arguments.locate(tokens, spans, types, owners)
        candidates = Candidates.find(docs, tokens, arguments, self.suggester)
        if len(candidates.pairs) > MAX_PAIRS:
            for doc, n_pairs in zip(docs, np.diff(candidates.doc_bounds()).tolist(), strict=True):
                check_limit(n_pairs, MAX_PAIRS, "candidate pairs", doc[:9])
        return candidates.in_bags(self.spans_key) if self.facts else candidates, unknown

    @property
    def crosses_breaks(self) -> bool:
        return not isinstance(self.suggester, SentencePairs) or self.suggester.limited.breaks > 0

    def fitted(self, scope: Scope) -> CandidateGenerator:
        """The same generator, with what was learned where a setting leaves it open."""
        pairs, (spans_key, reach, _, verbatim, facts) = self.suggester, scope
        return replace(
            self,
            verbatim=verbatim,
            facts=facts,
            suggester=replace(pairs, reach=reach) if isinstance(pairs, SentencePairs) else pairs,
            spans_key=spans_key if self.spans_key is None else self.spans_key,
        )

    def require_known_type(self, docs: Iterable[Doc], known: Collection[str]) -> None:
        """Refuse a whole corpus whose arguments all have types outside `known`."""
        unknown = set()
        for doc in docs:
            for span in get_arguments(doc, self.spans_key):
                name = self.label_map.get(span.label_, span.label_)
                if name in known:
                    return
                if name is not None:
                    unknown.add(name)
        if unknown:
            raise RelvoteError(describe_unknown_types(unknown, known))


def describe_unknown_types(unknown: Collection[str], known: Collection[str]) -> str:
    return (
        f"relation_voter was trained on the entity types {', '.join(sorted(known))} and cannot "
        f"relate entities of type {', '.join(sorted(unknown))}. Use its 'label_map' setting to "
        "map each to a trained type, or to null to skip it."
    )
