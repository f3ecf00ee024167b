"""Relation extraction for spaCy."""

from .drawing import render
from .errors import RelvoteError
from .features.token_features import TokenFeature
from .relations import (
    NO_RELATION,
    Relation,
    get_head,
    get_unjudged,
    set_head,
    set_unjudged,
)

__all__ = [
    "NO_RELATION",
    "Relation",
    "RelvoteError",
    "TokenFeature",
    "get_head",
    "get_unjudged",
    "render",
    "set_head",
    "set_unjudged",
]
