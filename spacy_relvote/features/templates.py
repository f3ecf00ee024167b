"""Log-linear feature templates: conjunctions of atoms, written `A+B`."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from spacy.strings import get_string_id

from ..arrays.keys import Array, combine
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError
from .atoms import ATOMS, BAGS, Atom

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

# What each token feature adds.
_TOKEN_TEMPLATES = ("{0}.ALL1", "{0}.ALL2", "{0}.HEAD1+{0}.HEAD2", "{0}.PATH")


class Templates:
    """Turns the atoms of a block of pairs into the keys of the features that fire."""

    def __init__(self, names: Sequence[str], token_features: Sequence[str] = ()) -> None:
        for name in names:
            parts = name.split("+")
            if not set(parts) <= set(ATOMS) or set(parts[:-1]) & set(BAGS):
                raise RelvoteError(
                    f"{name!r} is not a log-linear template. Join any of {', '.join(ATOMS)} "
                    f"with '+'; {', '.join(BAGS)} can only come last."
                )
        self.names = [
            *names,
            *(each.format(n) for n in token_features for each in _TOKEN_TEMPLATES),
        ]
        self._templates = [(np.uint64(get_string_id(name)), name.split("+")) for name in self.names]
        self.atoms = {part for _, parts in self._templates for part in parts}

    def __call__(self, atoms: Mapping[str, Atom], n_pairs: int) -> tuple[Array, Array]:
        """The pair number and the key of every firing feature."""
        pairs, keys = [np.zeros(0, np.int64)], [np.zeros(0, np.uint64)]
        for _, rows, key, applies in self.fill(atoms, n_pairs):
            pairs.append(rows[applies])
            keys.append(key[applies])
        return np.concatenate(pairs), np.concatenate(keys)

    def fill(
        self, atoms: Mapping[str, Atom], n_pairs: int
    ) -> Iterator[tuple[list[str], Array, Array, Array]]:
        """Each template's atoms and, for each of its values, the pair, key and whether it fires."""
        every_pair = np.arange(n_pairs)
        for seed, parts in self._templates:
            rows, key = every_pair, np.full(n_pairs, seed)
            applies = np.ones(n_pairs, bool)
            for part in parts:
                atom = atoms[part]
                if isinstance(atom, RaggedArray):
                    rows, atom = atom.rows, atom.values
                    key, applies = key[rows], applies[rows]
                key = combine(key, atom)
                applies &= atom != 0
            yield parts, rows, key, applies
