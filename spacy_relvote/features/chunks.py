"""Flat phrases (NP, VP, PP, ...) read off the dependency parse.

The paper takes them from a constituency parse, and `doc.noun_chunks` has only noun phrases.
Here a chunk is a word with the run of determiners, modifiers and auxiliaries before it.
"""

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id

from ..arrays.trees import follow
from ..pairs.tokens import Tokens

# Kind 0 is "outside any phrase". Saved models rely on the order.
_KINDS = {
    "NP": ("NOUN", "PROPN", "PRON", "NUM", "DET"),
    "VP": ("VERB", "AUX"),
    "PP": ("ADP",),
    "ADJP": ("ADJ",),
    "ADVP": ("ADV",),
    "SBAR": ("SCONJ",),
    "PRT": ("PART",),
}
NP, VP, PP = 1, 2, 3
N_CHUNK_TAGS = 2 * len(_KINDS) + 1

_KIND_OF_POS = np.zeros(max(POS_IDS.values()) + 1, np.int64)
for _kind, _names in enumerate(_KINDS.values(), start=1):
    _KIND_OF_POS[[POS_IDS[name] for name in _names]] = _kind

# Arc labels, in spaCy's English scheme and in Universal Dependencies, that stay in a chunk.
_MODIFIERS = (
    *("det", "predet", "poss", "nmod:poss", "amod", "nmod", "compound", "nummod", "quantmod"),
    *("advmod", "aux", "auxpass", "aux:pass", "neg"),
)
_MODIFIER_ARCS = np.array([get_string_id(label) for label in _MODIFIERS], np.uint64)


class Chunks:
    """The chunks of a token table.

    Per token: `numbers` (its chunk) and `tags` (0 outside, else B or I of a kind).
    Per chunk: `heads` (a token) and `kinds`.
    """

    def __init__(self, tokens: Tokens) -> None:
        joins = (tokens.arcs[:, None] == _MODIFIER_ARCS).any(axis=1)
        joins &= tokens.parents > tokens.index
        owners, _ = follow(np.where(joins, tokens.parents, tokens.index))
        # A hyphen or a possessive marker belongs to the chunk that surrounds it.
        surrounded = (owners[:-2] == owners[2:]).nonzero()[0] + 1
        owners[surrounded] = owners[surrounded + 1]
        opens = tokens.index == 0
        opens[1:] = owners[1:] != owners[:-1]
        self.numbers = opens.cumsum() - 1
        self.heads = owners[opens]
        self.kinds = _KIND_OF_POS[tokens.pos[self.heads]]
        kinds = self.kinds[self.numbers]
        self.tags = np.where(kinds == 0, 0, 2 * kinds - opens)
