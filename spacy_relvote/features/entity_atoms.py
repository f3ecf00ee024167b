"""What a whole Doc says about the two entities of a bag, as atoms of log-linear templates.

E1 is the entity that the voters' classes run from.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.strings import get_string_id

from ..arrays.keys import Array, combine, distinct
from ..arrays.ragged import RaggedArray
from ..pairs.bags import Bags
from ..pairs.candidates import Candidates

# The atoms that have several values.
ENTITY_BAGS = tuple(f"{name}{n}" for name in ("WORD", "BEFORE", "AFTER") for n in (1, 2))

# The least value of each range that counts as one.
COUNTS = (0, 1, 2, 3, 4, 6, 10)
_MOST_MENTIONS_READ, _MOST_WORDS = 12, 8


class EntityAtoms:
    def __init__(self, candidates: Candidates, bags: Bags) -> None:
        self._arguments = arguments = candidates.arguments
        tokens, mentions, kinds = candidates.tokens, bags.mentions, bags.kinds
        names = [tuple(each.name.casefold().split()[-_MOST_WORDS:]) for each in bags.entities]
        # Each argument's sentence is 1 if it is the Doc's first, and 2 if it is the last.
        doc_ends = np.append(tokens.doc_starts[1:], len(tokens.words))[arguments.docs]
        is_first = tokens.sentence_starts[arguments.sentences] == tokens.doc_starts[arguments.docs]
        self._places = is_first + 2 * (tokens.sentence_ends[arguments.sentences] == doc_ends)
        sizes, n_peers = mentions.lengths, np.bincount(kinds)
        by_size = kinds * (sizes.max() + 1) + sizes
        n_commoner = n_peers.cumsum()[kinds] - np.sort(by_size).searchsorted(by_size, "right")
        read = mentions.keep(mentions.columns < _MOST_MENTIONS_READ)
        lower = np.concatenate([doc.to_array("LOWER") for doc in tokens.docs])
        starts, ends = arguments.starts[read.values], arguments.ends[read.values]
        docs = arguments.docs[read.values]
        before = lower[starts - 1] * (starts > tokens.doc_starts[docs])
        # A hyphen says less than the word after it.
        after = ends + (lower.take(ends, mode="clip") == get_string_id("-"))
        after = lower.take(after, mode="clip") * (after < doc_ends[read.values])
        self._of_entities: dict[str, Any] = {
            "TYPE": _keys(arguments.types[n] for n in mentions.values[mentions.starts].tolist()),
            "ID": _keys(each.kb_id or "" for each in bags.entities),
            "NAME": _keys(map(" ".join, names)),
            "COUNT": _range(sizes),
            "RANK": np.minimum(n_commoner, 2) + 1,
            "PEERS": _range(n_peers[kinds]),
            "PLACE": np.bitwise_or.reduceat(self._places[mentions.values], mentions.starts) + 1,
            "ORDER": np.minimum(np.arange(len(kinds)) - kinds.searchsorted(kinds), 2) + 1,
            "SPECIFIC": _specificity(names, kinds.tolist()) + 1,
            "WORD": RaggedArray(
                _keys(word for name in names for word in name), np.array([*map(len, names)])
            ),
            "BEFORE": _once_each(read.with_values(before)),
            "AFTER": _once_each(read.with_values(after)),
        }

    def __call__(self, pairs: Array, bags: Bags) -> dict[str, Array | RaggedArray]:
        """`bags` has a row for each of the `pairs`."""
        backward = bags.is_read_backward[:, None]
        ends, n_partners = (np.where(backward, a[:, ::-1], a) for a in (bags.ends, bags.n_partners))
        gaps = np.diff(self._arguments.sentences[pairs])[:, 0]
        atoms: dict[str, Any] = {
            "TOGETHER": _range(bags.n_together),
            "SENTENCE": np.where(gaps, 0, self._places[pairs[:, 0]] + 1),
            "ACROSS": np.minimum(gaps, 1) + 1,
        }
        for side in (0, 1):
            atoms[f"PARTNERS{side + 1}"] = np.minimum(n_partners[:, side], 2) + 1
            for name, values in self._of_entities.items():
                atoms[f"{name}{side + 1}"] = values.take(ends[:, side])
        return {n: a if n in ENTITY_BAGS else a.astype(np.uint64) for n, a in atoms.items()}


def _keys(texts: Iterable[str]) -> Array:
    return np.array([*map(get_string_id, texts)], np.uint64)


def _range(counts: Array) -> Array:
    return np.searchsorted(COUNTS, counts, "right")


def _once_each(bag: RaggedArray) -> RaggedArray:
    is_kept = np.zeros(len(bag.values), bool)
    is_kept[distinct(combine(bag.rows, bag.values))[0]] = True
    return bag.keep(is_kept)


def _specificity(names: list[tuple[str, ...]], kinds: list[int]) -> Array:
    """For each name, 1 if another of its kind holds it, plus 2 if it holds another."""
    numbers = {key: number for number, key in enumerate(zip(kinds, names, strict=True))}
    found = np.zeros(len(names), np.int64)
    for (kind, name), number in numbers.items():
        for size in range(1, len(name)):
            for start in range(len(name) - size + 1):
                if (part := numbers.get((kind, name[start : start + size]))) is not None:
                    found[part] |= 1
                    found[number] |= 2
    return found
