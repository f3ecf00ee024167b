"""The facts about a pair that log-linear templates are made of.

Names follow Zhou et al. (2005) and Gormley et al. (2015); docs/model.md defines each one.
M1 is the argument whose head comes first. An atom is either one uint64 value a pair, with 0
for "does not apply", or a `RaggedArray` bag of values a pair.
"""

from collections.abc import Iterator, Mapping, Set

import numpy as np
from spacy.strings import get_string_id
from spacy.symbols import PRON, PROPN

from ..arrays.keys import Array, combine
from ..arrays.ragged import RaggedArray
from ..arrays.trees import follow
from ..pairs.candidates import Candidates
from .chunks import NP, PP, VP, Chunks
from .paths import Paths

Atom = Array | RaggedArray
Named = Iterator[tuple[str, Atom]]

BAGS = ("WM1", "WM2", "WBO", "BIGRAM", "CPHBO", "DC1", "DC2")
ATOMS = (
    *BAGS,
    *("HM1", "HM2", "WM1ALL", "WM2ALL", "ET1", "ET2", "ML1", "ML2", "DW1", "DW2"),
    *("NMB", "M1>M2", "M1<M2", "SameNP", "SamePP", "SameVP", "OV1", "OV2", "OV12", "NSB"),
    *("WBNULL", "WBFL", "WBF", "WBL", "SEQWB", "NWB", "BM1F", "BM1L", "AM2F", "AM2L"),
    *("CPHBNULL", "CPHBFL", "CPHBF", "CPHBL", "CHNKHB", "CPP", "CPPH"),
    *("CPHBM1F", "CPHBM1L", "CPHAM2F", "CPHAM2L"),
    *("POSPATH", "WORDPATH", "RELPATH", "INPOSPATH", "INWORDPATH", "INRELPATH"),
    *("DEPPATH", "PTP", "TOP"),
)

_OF_CHUNKS = {name for name in ATOMS if name.startswith("C")}
_PHRASES = (("SamePP", PP), ("SameVP", VP))

# Stands for a word beyond the edge of the sentence.
_BOUNDARY = np.uint64(1)


class Atoms:
    """Does the work on tokens and arguments once, then gives the atoms of any block of pairs."""

    def __init__(
        self,
        candidates: Candidates,
        chunks: Chunks,
        token_features: Mapping[str, Array],
        needed: Set[str],
    ) -> None:
        """`token_features` has (tokens, values) keys for each name.

        The dearer atoms are left out unless they are `needed`.
        """
        self.needed = needed
        self.token_features = token_features
        self.tokens = tokens = candidates.tokens
        self.arguments = arguments = candidates.arguments
        self.chunks = chunks
        self.kinds = chunks.kinds[chunks.numbers]
        self.sorted_starts = np.sort(arguments.starts)

        heads = arguments.heads
        self.per_argument: dict[str, Atom] = {
            "HM{}": tokens.words[heads],
            "ET{}": np.array([get_string_id(name) + 1 for name in arguments.types], np.uint64),
            "OV{}": _nesting(arguments.starts, arguments.ends),
        }
        if needed & {"ML1", "ML2"}:
            pos = tokens.pos[heads]
            self.per_argument["ML{}"] = _number((pos == PROPN) + 2 * (pos == PRON))
        if needed & {"DW1", "DW2"}:
            parents = tokens.parents[heads]
            self.per_argument["DW{}"] = np.where(parents == heads, _BOUNDARY, tokens.words[parents])
        if needed & {"WM1", "WM2", "WM1ALL", "WM2ALL"}:
            mentions = RaggedArray.ranges(arguments.starts, heads + 1)
            self.per_argument["WM{}"] = words = mentions.with_values(tokens.words[mentions.values])
            self.per_argument["WM{}ALL"] = words.sequence_keys(words.values)
        if needed & {"DC1", "DC2"}:
            self.per_argument["DC{}"] = self._children(heads)
        for name, keys in token_features.items():
            self.per_argument[name + ".HEAD{}"] = keys[heads, 0]
        # The token that heads the smallest phrase of each kind around an argument, or -1.
        self.phrases = {n: self._governors(kind)[heads] for n, kind in _PHRASES if n in needed}
        if "SameNP" in needed:
            own = chunks.heads[chunks.numbers[heads]]
            self.phrases["SameNP"] = np.where(self.kinds[heads] == NP, own, -1)

    def __call__(self, pairs: Array, paths: Paths) -> dict[str, Atom]:
        first, second = self.arguments.heads[pairs.T]
        return {
            **dict(self._of_arguments(pairs)),
            **dict(self._of_words(first, second)),
            **dict(self._of_chunks(first, second) if self.needed & _OF_CHUNKS else ()),
            **dict(self._of_paths(paths)),
        }

    def _children(self, heads: Array) -> RaggedArray:
        tokens = self.tokens
        children = np.flatnonzero(tokens.parents != tokens.index)
        parents = tokens.parents[children]
        words = tokens.words[children[np.argsort(parents, kind="stable")]]
        return RaggedArray(words, np.bincount(parents, minlength=len(tokens.index))).take(heads)

    def _governors(self, kind: int) -> Array:
        tokens = self.tokens
        stops = (self.kinds == kind) & (self.chunks.heads[self.chunks.numbers] == tokens.index)
        tops, _ = follow(np.where(stops, tokens.index, tokens.parents))
        return np.where(stops[tops], tops, -1)

    def _of_arguments(self, pairs: Array) -> Named:
        for number, side in enumerate(pairs.T, start=1):
            for name, atom in self.per_argument.items():
                yield name.format(number), atom.take(side)
            for name, keys in self.token_features.items():
                own, sizes = keys[self.arguments.heads[side]], np.full(len(side), keys.shape[1])
                yield f"{name}.ALL{number}", RaggedArray(own.ravel(), sizes)
        for name, phrases in self.phrases.items():
            first, second = phrases[pairs.T]
            yield name, _number((first == second) & (first >= 0))
        arguments = self.arguments
        columns = arguments.starts, arguments.ends, arguments.heads, arguments.sentences
        starts, ends, heads, sentences = np.array(columns)[:, pairs.T]
        holds = (starts <= starts[::-1]) & (ends >= ends[::-1])
        yield "M1>M2", _number(holds[0])
        yield "M1<M2", _number(holds[1])
        yield "OV12", (holds[0] + 2 * holds[1]).astype(np.uint64)
        yield "NSB", (sentences[1] - sentences[0]).astype(np.uint64)
        before_first, before_second = self.sorted_starts.searchsorted(heads)
        own = ((starts >= heads[0]) & (starts < heads[1])).sum(axis=0)
        yield "NMB", _number(before_second - before_first - own)

    def _of_words(self, first: Array, second: Array) -> Named:
        words = self.tokens.words
        names = ("WBNULL", "WBFL", "WBF", "WBL", "WBO", "SEQWB")
        yield from zip(names, _between(words, first, second), strict=True)
        yield "NWB", _number(np.maximum(second - first - 1, 0))
        lefts = RaggedArray.ranges(first, second)
        yield "BIGRAM", lefts.with_values(combine(words[lefts.values], words[lefts.values + 1]))
        outside = ("BM1F", "BM1L", "AM2F", "AM2L")
        yield from zip(outside, _around(words, self.tokens.sentences, first, second), strict=True)

    def _of_chunks(self, first: Array, second: Array) -> Named:
        first, second = self.chunks.numbers[first], self.chunks.numbers[second]
        words = self.tokens.words[self.chunks.heads]
        names = ("CPHBNULL", "CPHBFL", "CPHBF", "CPHBL", "CPHBO", "CHNKHB")
        yield from zip(names, _between(words, first, second), strict=True)
        between = RaggedArray.ranges(first + 1, second)
        kinds = self.chunks.kinds[between.values] + 1
        yield "CPP", between.sequence_keys(kinds)
        yield "CPPH", between.sequence_keys(kinds, words[between.values]) * (between.lengths <= 2)
        sentences = self.tokens.sentences[self.chunks.heads]
        outside = ("CPHBM1F", "CPHBM1L", "CPHAM2F", "CPHAM2L")
        yield from zip(outside, _around(words, sentences, first, second), strict=True)

    def _of_paths(self, paths: Paths) -> Named:
        tokens, path = self.tokens, paths.tokens
        marks = paths.slopes + 2
        words = tokens.words[path.values]
        # The top token's own arc leads off the path.
        arcs = tokens.arcs[path.values] * (paths.slopes != 0)
        tags = combine(tokens.pos[path.values], tokens.tags[path.values])
        is_inner = (path.columns > 0) & (path.columns < path.lengths[path.rows] - 1)
        inner = path.keep(is_inner)
        for name, items in (("POSPATH", tags), ("WORDPATH", words), ("RELPATH", arcs)):
            if name in self.needed:
                yield name, path.sequence_keys(items, marks)
            if f"IN{name}" in self.needed:
                yield f"IN{name}", inner.sequence_keys(items[is_inner], marks[is_inner])
        for name, keys in self.token_features.items():
            yield f"{name}.PATH", inner.with_values(keys[inner.values, 0])
        if "DEPPATH" in self.needed:
            yield "DEPPATH", path.sequence_keys(arcs, words * is_inner)
        if "PTP" in self.needed:
            kinds = self.kinds[path.values] + 1
            changes = (path.columns == 0) | (np.diff(kinds, prepend=0) != 0)
            yield "PTP", path.keep(changes).sequence_keys(kinds[changes])
        tops = np.zeros(len(path.lengths), np.uint64)
        tops[path.rows[paths.slopes == 0]] = words[paths.slopes == 0]
        yield "TOP", tops


def _number(values: Array) -> Array:
    """Counts and truth values as atoms that always apply."""
    return (values + 1).astype(np.uint64)


def _nesting(starts: Array, ends: Array) -> Array:
    """For each span, 1 if it holds a shorter one, plus 2 if a longer one holds it."""
    if (ends[:-1] <= starts[1:]).all():
        return np.zeros(len(ends), np.uint64)
    limit = ends.max() + 1
    extents, places = np.unique(starts * limit + limit - ends, return_inverse=True)
    # They are in order of start, and the longer first.
    ends = limit - extents % limit
    nesting = np.zeros(len(ends), np.uint64)
    nesting[:-1] = np.minimum.accumulate(ends[::-1])[-2::-1] <= ends[:-1]
    nesting[1:][np.maximum.accumulate(ends)[:-1] >= ends[1:]] += np.uint64(2)
    return nesting[places]


def _between(words: Array, first: Array, second: Array) -> tuple[Atom, ...]:
    """Of the words strictly between: none, the only, the first, the last, the rest, and all."""
    between = RaggedArray.ranges(first + 1, second)
    count = between.lengths
    opening, closing = words.take(first + 1, mode="clip"), words[second - 1]
    rest = RaggedArray.ranges(first + 2, second - 1)
    return (
        (count == 0).astype(np.uint64),
        opening * (count == 1),
        opening * (count > 1),
        closing * (count > 1),
        rest.with_values(words[rest.values]),
        between.sequence_keys(words[between.values]),
    )


def _around(words: Array, sentences: Array, first: Array, second: Array) -> Array:
    """(4, pairs): the words one and two places before `first`, and after `second`."""
    anchors = np.array([first, first, second, second])
    places = anchors + np.array([[-1], [-2], [1], [2]])
    wrapped = places % len(words)
    inside = (wrapped == places) & (sentences[wrapped] == sentences[anchors])
    return np.where(inside, words[wrapped], _BOUNDARY)
