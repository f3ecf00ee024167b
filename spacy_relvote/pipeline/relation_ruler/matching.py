"""Finding the pairs of arguments that rules match."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import srsly
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...annotation.limits import MAX_PAIRS, check_limit
from .patterns import Rule, may_be_empty

# A wildcard matches every stretch of a sentence, so a longer one is read in windows.
_LONGEST_MATCH = 100

# A rule's number, and those of its head and tail among the arguments.
Match = tuple[int, int, int]


class RuleMatcher:
    """The words before, between and after the arguments are matched apart, and then joined.

    So an argument is one unit, however many tokens it has and whatever spans overlap it.
    """

    def __init__(self, vocab: Vocab) -> None:
        self.rules: list[Rule] = []
        self.attributes: set[str] = set()
        self._vocab = vocab
        self._tokens = Matcher(vocab, validate=True)
        self._trees = DependencyMatcher(vocab, validate=True)
        # For each rule, the keys of its parts, each with whether it may match no token.
        self._parts: list[list[tuple[int, bool]]] = []
        # By key, the rules with those tokens between their arguments, or with that tree.
        self._numbers: defaultdict[int | None, list[int]] = defaultdict(list)

    def add(self, rule: Rule) -> None:
        number, parts = len(self.rules), []
        if rule.tree:
            self._numbers[self._add_pattern(self._trees, rule.tree)].append(number)
        else:
            parts = [(self._add_pattern(self._tokens, p), may_be_empty(p)) for p in rule.parts]
            between, is_optional = parts[1]
            for key in (between, None) if is_optional else (between,):
                self._numbers[key].append(number)
        self.rules.append(rule)
        self._parts.append(parts)
        self.attributes |= rule.attributes()

    def __call__(self, doc: Doc, arguments: Sequence[Span], edges: Sequence[int]) -> list[Match]:
        """In the order of the rules. `edges` are those of the sentences."""
        order = sorted(range(len(arguments)), key=lambda number: arguments[number].start)
        found, starts = set[Match](), [arguments[number].start for number in order]
        for window in _windows(doc, edges):
            numbers = order[bisect_left(starts, window.start) : bisect_left(starts, window.end)]
            inside = {n: arguments[n] for n in numbers if arguments[n].end <= window.end}
            if len(inside) > 1:
                found.update(self._match_tokens(window, inside))
                check_limit(len(found), MAX_PAIRS, "matches of relation patterns", doc[:9])
        if len(self._trees):
            found.update(self._match_trees(doc, arguments))
        return sorted(
            (rule, head, tail)
            for rule, head, tail in found
            if head != tail
            and self.rules[rule].admits(arguments[head].label_, arguments[tail].label_)
        )

    def _add_pattern(self, matcher: Any, pattern: list[dict]) -> int:
        key = self._vocab.strings.add(srsly.json_dumps(pattern))
        if pattern and key not in matcher:
            matcher.add(key, [pattern])
        return key

    def _match_tokens(self, window: Span, arguments: dict[int, Span]) -> Iterator[Match]:
        starting, ending = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        for number, span in arguments.items():
            starting[span.start - window.start].append(number)
            ending[span.end - window.start].append(number)
        matches = self._tokens(window) if len(self._tokens) else []
        openings = {(key, window.start + start) for key, start, _ in matches}
        closings = {(key, window.start + end) for key, _, end in matches}
        for key, start, end in [*matches, *((None, edge, edge) for edge in starting)]:
            if start not in ending or end not in starting:
                continue
            for rule, first, second in product(
                self._numbers.get(key, ()), ending[start], starting[end]
            ):
                (before, no_before), _, (after, no_after) = self._parts[rule]
                if (no_before or (before, arguments[first].start) in closings) and (
                    no_after or (after, arguments[second].end) in openings
                ):
                    is_forward = self.rules[rule].is_head_first
                    yield (rule, first, second) if is_forward else (rule, second, first)

    def _match_trees(self, doc: Doc, arguments: Sequence[Span]) -> Iterator[Match]:
        """A node stands for the arguments that hang on the rest of the sentence by its token."""
        rooted = defaultdict[int, list[int]](list)
        for number, span in enumerate(arguments):
            for token in span:
                if token.head == token or not span.start <= token.head.i < span.end:
                    rooted[token.i].append(number)
        for key, tokens in self._trees(doc):
            for rule in self._numbers[key]:
                names = (node["RIGHT_ID"] for node in self.rules[rule].tree or ())
                nodes = dict(zip(names, tokens, strict=True))
                yield from product([rule], rooted[nodes["head"]], rooted[nodes["tail"]])


def _windows(doc: Doc, edges: Sequence[int]) -> Iterator[Span]:
    for start, end in pairwise(edges):
        for first in range(start, max(end - _LONGEST_MATCH, start + 1), _LONGEST_MATCH):
            yield doc[first : min(first + 2 * _LONGEST_MATCH, end)]
