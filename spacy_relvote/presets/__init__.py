"""Ready-made committees, and the training configs around them."""

from importlib import resources
from typing import Any

from spacy.util import load_model_from_config, registry
from thinc.api import Config, Model

from ..errors import RelvoteError

DEFAULT_PRESET = "paper"

# Each preset of the paper is a CNN and a GRU that reads in this direction.
PRESETS = {
    "paper": "bidirectional",
    "paper-vote-bidirect": "bidirectional",
    "paper-vote-backward": "backward",
}


def make_config(preset: str, *, base: str, lang: str) -> Config:
    """A complete training config, with every default written out."""
    if preset not in PRESETS:
        raise RelvoteError(f"There is no preset '{preset}'. Use one of {', '.join(PRESETS)}.")
    template = resources.files(__name__).joinpath("paper.cfg").read_text(encoding="utf-8")
    config = Config().from_str(template, interpolate=False)
    config["paths"]["base"] = base
    config["nlp"]["lang"] = lang
    config["components"]["relation_voter"]["model"] = _hybrid_voting(PRESETS[preset])
    return load_model_from_config(config, auto_fill=True).config


def build_paper_committee() -> Model:
    """The committee of the `paper` preset: VOTE-BIDIRECT with hybrid voting."""
    return registry.resolve({"model": _hybrid_voting(PRESETS["paper"])})["model"]


def _hybrid_voting(direction: str) -> dict[str, Any]:
    """Four voters: the two networks, each alone and with a log-linear layer."""
    voters = {}
    for name, network in (("cnn", _block("CNN")), ("gru", _block("GRU", direction=direction))):
        voters[name] = _block("Voter", words=_block("Words"), networks={name: network})
        voters[f"hybrid_{name}"] = {**voters[name], "log_linear": _block("LogLinear")}
    return _block("Committee", voters=voters)


def _block(architecture: str, **settings: object) -> dict[str, Any]:
    return {"@architectures": f"spacy-relvote.{architecture}.v1", **settings}
