"""The output of a `tok2vec` or transformer layer for some Docs: computed once for all voters."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..arrays.keys import Array
from ..errors import RelvoteError

# Docs are encoded in groups of like length, since a transformer pads them to the longest.
_MIN_GROUP_TOKENS, _MAX_GROUP_TOKENS = 256, 4096


class Encoding:
    """`values` has a row for each token of the Docs. Only those of the `needed` Docs are set."""

    def __init__(
        self, tok2vec: Model, docs: Sequence[Doc], needed: Array, width: int, *, is_train: bool
    ) -> None:
        self._ops = tok2vec.ops
        lengths = np.array([len(doc) for doc in docs], np.int64)
        starts = lengths.cumsum() - lengths
        self._rows = [slice(*each) for each in zip(starts, starts + lengths, strict=True)]
        self.values = self._ops.alloc2f(int(lengths.sum()), width)
        # In training, a listener takes the whole batch, and takes one gradient for it.
        whole = is_train and is_listener(tok2vec)
        self._groups = [[*range(len(docs))]] if whole else [*_group(needed, lengths)]
        self._backprops = []
        checked = set(needed.tolist())
        for group in self._groups:
            outputs, backprop = tok2vec([docs[number] for number in group], is_train)
            self._backprops.append(backprop if is_train else None)
            for number, output in zip(group, outputs, strict=True):
                # A listener answers with zeros where its component has not run.
                if number in checked and (output.shape[1] != width or not output.any()):
                    raise RelvoteError(
                        "relation_voter listens to a 'tok2vec' or 'transformer' component that "
                        f"has not run on the Doc starting {docs[number][:8].text!r}. Put that "
                        "component before it."
                    )
                self.values[self._rows[number]] = output

    @cached_property
    def gradient(self) -> Floats2d:
        return self._ops.alloc2f(*self.values.shape)

    def backprop(self) -> None:
        """Pass on the `gradient` that the voters have added up."""
        for group, backprop in zip(self._groups, self._backprops, strict=True):
            assert backprop is not None
            backprop([self.gradient[self._rows[number]] for number in group])


def is_listener(tok2vec: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in tok2vec.walk())


def _group(numbers: Array, lengths: Array) -> Iterator[list[int]]:
    order = numbers[np.argsort(-lengths[numbers], kind="stable")]
    while len(order):
        longest = lengths[order[0]]
        alike = np.count_nonzero(lengths[order] >= 0.75 * longest)
        size = min(max(alike, _MIN_GROUP_TOKENS // longest), _MAX_GROUP_TOKENS // longest) or 1
        yield order[:size].tolist()
        order = order[size:]
