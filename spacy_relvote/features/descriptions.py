"""The log-linear features of one pair, in words."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..arrays.keys import Array, combine
from ..arrays.ragged import RaggedArray
from ..pairs.candidates import Candidates
from .atoms import Atom
from .entity_atoms import COUNTS

# For each kind of value, the atoms that have it. "{}" stands for 1 and 2: the first and second.
_WORDS = {
    "HM{}": "{} head",
    "WM{}": "word of the {} span",
    "DW{}": "parent of the {} head",
    "DC{}": "child of the {} head",
    "WBFL": "only word between",
    "WBF": "first word between",
    "WBL": "last word between",
    "WBO": "a word between",
    "BIGRAM": "two words in a row",
    "BM1F": "word before",
    "BM1L": "second word before",
    "AM2F": "word after",
    "AM2L": "second word after",
    "CPHBFL": "only chunk between",
    "CPHBF": "first chunk between",
    "CPHBL": "last chunk between",
    "CPHBO": "a chunk between",
    "CPHBM1F": "chunk before",
    "CPHBM1L": "second chunk before",
    "CPHAM2F": "chunk after",
    "CPHAM2L": "second chunk after",
    "TOP": "top of the path",
    "BEFORE{}": "word before a mention of the {} entity",
    "AFTER{}": "word after a mention of the {} entity",
}
_COUNTS = {"NMB": "spans between", "NWB": "number of words between"}
_RANGES = [f"{least} or more" if least > 3 else str(least) for least in COUNTS]
_FEW = ("none", "one", "more")
_PLACES = ("in the first sentence", "in the last sentence", "in the first and last sentences")
_CHOICES = {
    "ML{}": ("{} head", "a common word", "a name", "a pronoun"),
    "OV{}": ("{} span", "holds another", "lies in another", "holds and lies in others"),
    "OV12": ("nesting", "first holds second", "second holds first", "same words"),
    "M1>M2": ("first holds second", "no", "yes"),
    "M1<M2": ("second holds first", "no", "yes"),
    "SameNP": ("in one noun phrase", "no", "yes"),
    "SamePP": ("in one prepositional phrase", "no", "yes"),
    "SameVP": ("in one verb phrase", "no", "yes"),
    "COUNT{}": ("mentions of the {} entity", *_RANGES),
    "PEERS{}": ("entities of the {} entity's type", *_RANGES),
    "RANK{}": ("peers with more mentions than the {} entity", *_FEW),
    "ORDER{}": ("peers mentioned before the {} entity", *_FEW),
    "PARTNERS{}": ("entities of the other's type in the {} entity's sentences", *_FEW),
    "PLACE{}": ("{} entity", "in the middle", *_PLACES),
    "SPECIFIC{}": ("{} name", "like no other", "within a peer's", "holds a peer's", "both"),
    "TOGETHER": ("pairs within a sentence", *_RANGES),
    "SENTENCE": ("pair", "in the middle", *_PLACES),
    "ACROSS": ("across sentences", "no", "yes"),
    "WBNULL": ("words between", "none"),
    "CPHBNULL": ("chunks between", "none"),
}
_SIDES = {"1": "first", "2": "second"}


class FeatureDescriber:
    """Reads the atoms of the only pair of `candidates`, whose dependency path is `path`."""

    def __init__(self, candidates: Candidates, atoms: Mapping[str, Atom], path: Array) -> None:
        (self._doc,), (pair,) = candidates.tokens.docs, candidates.pairs
        self._atoms = atoms
        doc, arguments = self._doc, candidates.arguments
        first, second = arguments.heads[pair].tolist()
        self._words = _words_by_key(doc, first, second)
        self._heads = {"1": doc[first].text, "2": doc[second].text}
        between, tokens = doc[first + 1 : second].text, [doc[i] for i in path.tolist()]
        self._fixed = {"SEQWB": f"words between = {between!r}"}
        self._fixed |= dict.fromkeys(("CHNKHB", "CPP", "CPPH"), f"chunks of {between!r}")
        for atom, name, items in (
            ("WORDPATH", "words", [token.text for token in tokens]),
            ("POSPATH", "tags", [token.tag_ for token in tokens]),
            ("RELPATH", "arcs", [token.dep_ for token in tokens]),
            ("DEPPATH", "arcs and words", [f"{t.dep_}:{t.text}" for t in tokens]),
            ("PTP", "phrases", [token.pos_ for token in tokens]),
        ):
            self._fixed[atom] = f"{name} on the path = {' '.join(items)!r}"
            self._fixed[f"IN{atom}"] = f"{name} inside the path = {' '.join(items[1:-1])!r}"
        for (digit, side), number in zip(_SIDES.items(), pair.tolist(), strict=True):
            self._fixed[f"ET{digit}"] = f"{side} type = {arguments.types[number]}"
            self._fixed[f"WM{digit}ALL"] = f"{side} span = {arguments.spans[number].text!r}"
        if (bags := candidates.bags) is not None:
            ends = bags.ends[0, :: -1 if bags.is_read_backward[0] else 1].tolist()
            for (digit, side), number in zip(_SIDES.items(), ends, strict=True):
                entity = bags.entities[number]
                self._fixed[f"TYPE{digit}"] = f"{side} entity's type = {entity.label}"
                self._fixed[f"ID{digit}"] = f"{side} entity's id = {entity.kb_id}"
                self._fixed[f"NAME{digit}"] = f"{side} entity's name = {entity.name.casefold()!r}"
                self._fixed[f"WORD{digit}"] = f"words of the {side} entity's name"
            self._words = {token.lower: repr(token.lower_) for token in doc} | self._words
        self._inner = [token.text for token in tokens[1:-1]]

    def __call__(self, name: str, position: int) -> str:
        """`position` picks a value if the atom is a bag."""
        atom = self._atoms[name]
        value = int(atom.values[position] if isinstance(atom, RaggedArray) else atom[0])
        if name in self._fixed:
            return self._fixed[name]
        if name in _COUNTS:
            return f"{_COUNTS[name]} = {value - 1}"
        if name == "NSB":
            return f"sentences apart = {value}"
        for key, side in _readings(name):
            if key in _WORDS:
                return f"{_WORDS[key].format(side)} = {self._words.get(value, '(none)')}"
            if key in _CHOICES:
                return f"{_CHOICES[key][0].format(side)} = {_CHOICES[key][value]}"
        feature, part = name.split(".")
        word = self._inner[position] if part == "PATH" else self._heads[part[-1]]
        strings: Any = self._doc.vocab.strings
        # WordNet's keys are small numbers of its own, which some of spaCy's symbols share.
        is_string = value in strings and feature != "wordnet"
        return f"{feature} of {word!r} = {strings[value] if is_string else f'class {value}'}"


def _readings(name: str) -> Iterator[tuple[str, str]]:
    yield name, ""
    if name[-1] in _SIDES:
        yield name[:-1] + "{}", _SIDES[name[-1]]


def _words_by_key(doc: Doc, first: int, second: int) -> dict[int, str]:
    words = {token.orth: repr(token.text) for token in doc}
    for left, right in pairwise(doc[first : second + 1]):
        (key,) = combine(*np.array([[left.orth], [right.orth]], np.uint64)).tolist()
        words[key] = repr(f"{left.text} {right.text}")
    return words
