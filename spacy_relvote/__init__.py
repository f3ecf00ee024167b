"""Relation extraction for spaCy."""

from .annotation.facts import Entity, Fact, register_facts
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
from .facts.grouping import group_mentions
from .facts.merging import merge_facts
from .features.token_features import TokenFeature
from .io.drawing import render
from .io.provenance import load

__all__ = [
    "NO_RELATION",
    "Entity",
    "Fact",
    "Relation",
    "RelvoteError",
    "TokenFeature",
    "get_head",
    "get_unjudged",
    "group_mentions",
    "load",
    "merge_facts",
    "render",
    "set_head",
    "set_unjudged",
]


register_attribute("relations")
register_facts("facts")
