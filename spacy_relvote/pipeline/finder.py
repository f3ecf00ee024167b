"""From Docs to candidates, under a pipe's settings."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from spacy.tokens import Doc

from ..arguments import Arguments, get_arguments
from ..candidates import Candidates, PairFinder, Reach, SentencePairs
from ..errors import RelvoteError
from ..tokens import Tokens
from .gold import LabelMap


@dataclass(frozen=True)
class CandidateFinder:
    pair_finder: PairFinder
    spans_key: str | None
    label_map: LabelMap

    def __call__(
        self, docs: Sequence[Doc], annotations: Collection[str], known: Collection[str] | None
    ) -> tuple[Candidates, set[str]]:
        """The candidates among arguments of the `known` types, and the other types that occur.

        A type that the label map sends to None is left out of both.
        """
        spans, types, owners = [], [], []
        unknown = set()
        for number, doc in enumerate(docs):
            for span in get_arguments(doc, self.spans_key):
                name = self.label_map.get(span.label_, span.label_)
                if name is None:
                    continue
                if known is not None and name not in known:
                    unknown.add(name)
                    continue
                spans.append(span)
                types.append(name)
                owners.append(number)
        tokens = Tokens(docs, annotations)
        arguments = Arguments.locate(tokens, spans, types, owners)
        return Candidates.find(docs, tokens, arguments, self.pair_finder), unknown

    def fitted(self, spans_key: str | None, reach: Reach) -> "CandidateFinder":
        """The same finder, with what was learned from the data where a setting leaves it open."""
        pairs = self.pair_finder
        return replace(
            self,
            pair_finder=replace(pairs, reach=reach) if isinstance(pairs, SentencePairs) else pairs,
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
