"""Presets under registered names of their own, which is what a factory's default needs.

spaCy merges a default block into any of the user's that names the same function.
"""

from typing import Any

from spacy.util import registry
from thinc.api import Model

from ..features.extractor import Extractor, build_extractor
from . import paper, recipes
from .blocks import Block

# Marks the committee that a pipe has when its user chose none.
IS_DEFAULT = "is_default"


def build_paper_committee() -> Model:
    """The committee of the `paper` preset: VOTE-BIDIRECT with hybrid voting."""
    return _resolve(paper.BEST)


def build_efficiency_committee() -> Model:
    """The pipe's default: the committee of the `starter` preset."""
    committee = _resolve(recipes.STARTER_COMMITTEE)
    committee.attrs[IS_DEFAULT] = True
    return committee


def build_efficiency_features(
    templates: list[str] = recipes.TEMPLATES,
    min_count: int = 2,
    max_offset: int = 50,
    margin: int = 50,
    token_features: dict[str, Any] | None = None,
) -> Extractor:
    """The features of the `efficiency` preset. `token_features` adds to its own."""
    own = {name: _resolve(block) for name, block in recipes.TOKEN_FEATURES.items()}
    return build_extractor(templates, min_count, max_offset, margin, own | (token_features or {}))


def _resolve(block: Block) -> Any:
    return registry.resolve({"block": block})["block"]
