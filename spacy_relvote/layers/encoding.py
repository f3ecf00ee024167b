"""The output of a `tok2vec` or transformer layer for some Docs: computed once for all voters."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..arrays.batching import group_by_length
from ..arrays.keys import Array
from ..errors import RelvoteError

# Docs are encoded in groups of like length, since a transformer pads them to the longest.
_MIN_GROUP_TOKENS, _MAX_GROUP_TOKENS = 256, 4096


# The names of our own encoders, which read clean text and group its sentences themselves.
RECURRENT, TRANSFORMER = "relvote_sentence_lstm", "relvote_transformer"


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
        if whole:
            self._groups = [[*range(len(docs))]]
        elif is_listener(tok2vec) or tok2vec.name in (RECURRENT, TRANSFORMER):
            self._groups = [needed.tolist()] if len(needed) else []
        else:
            groups = group_by_length(lengths[needed], _MIN_GROUP_TOKENS, _MAX_GROUP_TOKENS)
            self._groups = [needed[group].tolist() for group in groups]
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


def build_listener(upstream: str) -> Model:
    """Reads the `tok2vec` component of this name. Unlike spaCy's listener, it needs no width."""
    return Tok2VecListener(upstream, cast(int, None))


def is_listener(tok2vec: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in tok2vec.walk())


def encoder_width(tok2vec: Model, sample: Sequence[Doc], nlp: Language | None) -> int:
    """Initialise the encoder, and return its width. A listener has that of its component."""
    if isinstance(tok2vec, Tok2VecListener) and nlp and tok2vec.upstream_name in nlp.pipe_names:
        upstream: Any = nlp.get_pipe(tok2vec.upstream_name)
        tok2vec.set_dim("nO", upstream.model.get_dim("nO"), force=True)
    return tok2vec.initialize(sample).predict(sample)[0].shape[1]
