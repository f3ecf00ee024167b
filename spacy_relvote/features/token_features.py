"""Pluggable facts about each token, for the networks and the log-linear layer alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from spacy.attrs import intify_attr
from spacy.strings import get_string_id

from ..annotation.arguments import NAMES_KEY
from ..arrays.keys import Array
from ..arrays.ragged import RaggedArray
from ..errors import RelvoteError
from ..pairs.candidates import Candidates


@dataclass(frozen=True)
class TokenFeature:
    """`read(batch, data)` gives a 64-bit key, or a row of keys, for each token of `batch.docs`.

    The key 0 means none. Networks embed a token's first key, and the log-linear layer gets all
    those of the two heads. `prepare` runs once, before training; the arrays that it returns are
    stored in the model and passed as `data`.
    """

    read: Callable[[Candidates, Mapping[str, Array]], Array]
    prepare: Callable[[], Mapping[str, Array]] = dict
    # For the package's own features: what is read, which a trained pipe stores and checks, and
    # whether `read` gives keys for the clean tokens, those of `batch.tokens.docs`.
    name: str = field(default="", kw_only=True)
    is_clean: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class _NameTags:
    spans_key: str

    def __call__(self, batch: Candidates, data: Mapping[str, Array]) -> Array:
        keys = np.zeros(batch.tokens.source_starts[-1], np.uint64)
        for number in np.flatnonzero(np.diff(batch.doc_bounds())).tolist():
            doc, start = batch.docs[number], batch.tokens.source_starts[number]
            if self.spans_key not in doc.spans:
                raise RelvoteError(
                    f"The name tags come from doc.spans[{self.spans_key!r}], which the Doc "
                    f"starting {doc[:8].text!r} lacks. Convert the corpus with --names, or run "
                    "the whole trained pipeline."
                )
            for span in doc.spans[self.spans_key]:
                keys[start + span.start : start + span.end] = span.label
        return keys


def build_attribute(attribute: str) -> TokenFeature:
    """One of spaCy's token attributes, such as `POS`, `TAG`, `SHAPE` or `SUFFIX`."""
    if intify_attr(attribute) is None:
        raise RelvoteError(f"spaCy has no token attribute {attribute!r}. Try POS or SHAPE.")
    name = attribute.upper()
    is_clean = not name.startswith("ENT_")
    return TokenFeature(partial(_read_attribute, name, is_clean), name=name, is_clean=is_clean)


def build_argument_types() -> TokenFeature:
    """The type of the argument that a token is part of, whichever pair is being judged."""
    return TokenFeature(_read_argument_types, name="argument types", is_clean=True)


def build_name_tags(spans_key: str = NAMES_KEY) -> TokenFeature:
    """The label of the span in `doc.spans[spans_key]` that a token is part of."""
    return TokenFeature(_NameTags(spans_key), name=f"labels of {spans_key}")


def reads_base_names(feature: TokenFeature) -> bool:
    """Whether the feature needs the base's recogniser to run as a name tagger."""
    return feature.read == _NameTags(NAMES_KEY)


def _read_attribute(
    attribute: str, is_clean: bool, batch: Candidates, data: Mapping[str, Array]
) -> Array:
    docs = batch.tokens.docs if is_clean else batch.docs
    return np.concatenate([np.zeros(0, np.uint64), *(d.to_array(attribute) for d in docs)])


def _read_argument_types(batch: Candidates, data: Mapping[str, Array]) -> Array:
    arguments = batch.arguments
    types = np.array([get_string_id(name) for name in arguments.types], np.uint64)
    # Where arguments nest, the shorter is written last.
    order = np.argsort(arguments.starts - arguments.ends, kind="stable")
    members = RaggedArray.ranges(arguments.starts[order], arguments.ends[order])
    keys = np.zeros(len(batch.tokens.words), np.uint64)
    keys[members.values] = types[order][members.rows]
    return keys
