"""Ready-made committees, and the training configs around them."""

from collections.abc import Mapping
from copy import deepcopy
from importlib import resources
from importlib.util import find_spec
from typing import Any

from spacy.util import CONFIG_SECTION_ORDER, load_model_from_config
from thinc.api import Config

from ..errors import RelvoteError
from . import paper, recipes

DEFAULT_PRESET = "efficiency"

# What each preset changes in template.cfg.
PRESETS: dict[str, dict[str, Any]] = {
    **recipes.RECIPES,
    **{name: {"model": committee} for name, committee in paper.COMMITTEES.items()},
    "paper": {"model": paper.BEST, "features.token_features": paper.SEMEVAL_FEATURES},
}


def make_config(preset: str, *, base: str, lang: str) -> Config:
    """A complete training config, with every default written out."""
    if preset not in PRESETS:
        raise RelvoteError(f"There is no preset '{preset}'. Use one of {', '.join(PRESETS)}.")
    if preset in recipes.TRANSFORMERS and find_spec("transformers") is None:
        raise RelvoteError(f"The preset '{preset}' needs: pip install transformers.")
    template = resources.files(__name__).joinpath("template.cfg").read_text()
    config = Config().from_str(template, interpolate=False)
    return override(config, {**PRESETS[preset], "paths.base": base, "nlp.lang": lang})


def override(config: Config, settings: Mapping[str, Any]) -> Config:
    """A filled copy of `config`, with each value or whole block at a dotted name replaced.

    A name that does not start with a section of the config is a setting of the pipe.
    """
    config = config.copy()
    for name, value in settings.items():
        *sections, key = name.split(".")
        if name.split(".")[0] not in CONFIG_SECTION_ORDER:
            sections = ["components", "relation_voter", *sections]
        block: Any = config
        for section in sections:
            block = block.get(section)
            if not isinstance(block, dict):
                raise RelvoteError(
                    f"Cannot set '{name}': the config has no block '{section}' there."
                )
        if sections in (["nlp"], ["training"], ["initialize"]) and key not in block:
            raise RelvoteError(f"Cannot set '{name}': the config has no such setting.")
        block[key] = deepcopy(value)
    return load_model_from_config(config, auto_fill=True).config
