"""Log-linear feature templates: conjunctions of atoms, written `A+B`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from spacy.strings import get_string_id

from ..arrays.keys import Array, field_weights
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError
from .atoms import ATOMS, BAGS, Atom
from .entity_atoms import ENTITY_BAGS

PAPER_TEMPLATES = (
    *("WM1", "WM2", "WM1ALL", "WM2ALL", "HM1", "HM2", "HM1+HM2"),
    *("WBNULL", "WBFL", "WBF", "WBL", "WBO", "BM1F", "BM1L", "AM2F", "AM2L"),
    *("BIGRAM", "SEQWB", "ET1+ET2+SEQWB"),
    *("ET1", "ET2", "ET1+ET2", "ML1", "ML2", "ML1+ML2", "NMB", "NWB"),
    *("M1>M2", "M1<M2", "ET1+ET2+M1>M2", "ET1+ET2+M1<M2", "HM1+HM2+M1>M2", "HM1+HM2+M1<M2"),
    *("CPHBNULL", "CPHBFL", "CPHBF", "CPHBL", "CPHBO"),
    *("CPHBM1F", "CPHBM1L", "CPHAM2F", "CPHAM2L", "CPP", "CPPH", "CHNKHB", "ET1+ET2+CHNKHB"),
    *("ET1+DW1", "ET2+DW2", "HM1+DW1", "HM2+DW2", "ET1+DC1", "ET2+DC2", "HM1+DC1", "HM2+DC2"),
    *("POSPATH", "WORDPATH", "RELPATH"),
    *("ET1+ET2+INPOSPATH", "ET1+ET2+INWORDPATH", "ET1+ET2+INRELPATH", "ET1+ET2+DEPPATH"),
    *("ET1+ET2+SameNP", "ET1+ET2+SamePP", "ET1+ET2+SameVP", "PTP", "PTP+TOP", "PTP+HM1+HM2"),
)

# What a corpus of facts adds.
_OF_ENTITIES = (
    *("ID{}", "NAME{}", "WORD{}", "BEFORE{}", "AFTER{}", "COUNT{}", "PLACE{}", "ORDER{}"),
    *("SPECIFIC{}", "RANK{}+PEERS{}", "RANK{}+PLACE{}", "ACROSS+PARTNERS{}"),
    *("ACROSS+RANK{}", "ACROSS+PLACE{}", "ACROSS+PEERS{}"),
)
_OF_BAGS = (
    *("TOGETHER", "SENTENCE", "ID1+ID2", "NAME1+NAME2", "ACROSS+RANK1+RANK2"),
    *("ACROSS+PLACE1+PLACE2", "ACROSS+PARTNERS1+PARTNERS2"),
)
FACT_TEMPLATES = (
    *(f"TYPE{n}+{each.replace('{}', n)}" for each in _OF_ENTITIES for n in "12"),
    *(f"TYPE1+TYPE2+{each}" for each in _OF_BAGS),
)

# What each token feature adds.
_TOKEN_TEMPLATES = ("{0}.ALL1", "{0}.ALL2", "{0}.HEAD1+{0}.HEAD2", "{0}.PATH")
_TOKEN_BAGS = (".ALL1", ".ALL2", ".PATH")


class Templates:
    """Turns the atoms of a block of pairs into the keys of the features that fire."""

    def __init__(
        self, names: Sequence[str], token_features: Sequence[str] = (), *, facts: bool = False
    ) -> None:
        self._given = names, token_features
        for name in names:
            parts = name.split("+")
            if not set(parts) <= set(ATOMS) or set(parts[:-1]) & set(BAGS):
                raise RelvoteError(
                    f"{name!r} is not a log-linear template. Join any of {', '.join(ATOMS)} "
                    f"with '+'; {', '.join(BAGS)} can only come last."
                )
        self.names = [
            *names,
            *(FACT_TEMPLATES if facts else ()),
            *(each.format(n) for n in token_features for each in _TOKEN_TEMPLATES),
        ]
        templates = [name.split("+") for name in self.names]
        self.atoms = {part for parts in templates for part in parts}
        bags = {
            *BAGS,
            *ENTITY_BAGS,
            *(name + end for name in token_features for end in _TOKEN_BAGS),
        }
        self._singles = sorted(self.atoms - bags)
        self._bags = {n: parts[-1] for n, parts in enumerate(templates) if parts[-1] in bags}
        self._is_single = np.array([parts[-1] not in bags for parts in templates], bool)[:, None]
        # A key is `combine` of the template's name and its atoms: a weighted sum, so all templates
        # are filled at once. Row 0 of the atoms is ones, and its weight stands for the name.
        shape = 1 + max(map(len, templates), default=0), len(templates)
        self._parts, self._weights = np.zeros(shape, np.int64), np.zeros((*shape, 1), np.uint64)
        for number, (name, parts) in enumerate(zip(self.names, templates, strict=True)):
            first, *weights = field_weights(1 + len(parts))
            self._weights[0, number] = first * get_string_id(name) % 2**64
            for place, (part, weight) in enumerate(zip(parts, weights, strict=True), start=1):
                if part not in bags:
                    self._parts[place, number] = 1 + self._singles.index(part)
                    self._weights[place, number] = weight

    @cached_property
    def for_facts(self) -> Templates:
        return Templates(*self._given, facts=True)

    def __call__(self, atoms: Mapping[str, Atom], n_pairs: int) -> tuple[Array, Array]:
        """The pair number and the key of every firing feature."""
        keys, applies = self._join_single_atoms(atoms, n_pairs)
        templates, pairs = (applies & self._is_single).nonzero()
        all_pairs, all_keys = [pairs], [keys[templates, pairs]]
        for number, name in self._bags.items():
            pairs, own, fires = _join_bag(keys[number], applies[number], atoms[name])
            all_pairs.append(pairs[fires])
            all_keys.append(own[fires])
        return np.concatenate(all_pairs), np.concatenate(all_keys)

    def fill(
        self, atoms: Mapping[str, Atom], n_pairs: int
    ) -> Iterator[tuple[list[str], Array, Array, Array]]:
        """Each template's atoms and, for each of its values, the pair, key and whether it fires."""
        keys, applies = self._join_single_atoms(atoms, n_pairs)
        for number, name in enumerate(self.names):
            own = np.arange(n_pairs), keys[number], applies[number]
            if number in self._bags:
                own = _join_bag(keys[number], applies[number], atoms[self._bags[number]])
            yield name.split("+"), *own

    def _join_single_atoms(self, atoms: Mapping[str, Atom], n_pairs: int) -> tuple[Array, Array]:
        """(templates, pairs) keys, which lack only a bag's value, and whether they apply."""
        rows = [np.ones(n_pairs, np.uint64), *(atoms[name] for name in self._singles)]
        values = np.array(rows, np.uint64)[self._parts]
        return (values * self._weights).sum(axis=0), values.all(axis=0)


def _join_bag(keys: Array, applies: Array, bag: Atom) -> tuple[Array, Array, Array]:
    assert isinstance(bag, RaggedArray)
    values = bag.values.astype(np.uint64, copy=False)
    return bag.rows, keys[bag.rows] + values, applies[bag.rows] & (values != 0)
