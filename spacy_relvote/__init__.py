"""Relation extraction for spaCy."""

from .annotation.relations import (
    NO_RELATION,
    Relation,
    get_head,
    get_unjudged,
    register_attribute,
    set_head,
    set_unjudged,
)
from .errors import RelvoteError
from .features.token_features import TokenFeature
from .io.drawing import render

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


register_attribute("relations")
