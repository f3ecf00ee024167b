"""What a corpus of facts changes in any config, once training has seen it."""

from typing import Any

_SCORES = ("micro_p", "micro_r", "micro_f", "macro_f", "per_type")


def weigh_scores(weights: dict[str, Any], *, facts: bool) -> None:
    """Move the weights of the relations' scores to those of the facts, or back."""
    used, unused = ("fact", "rel") if facts else ("rel", "fact")
    if not any(weights.get(f"{used}_{name}") for name in _SCORES):
        for name in (name for name in _SCORES if weights.get(f"{unused}_{name}") is not None):
            weights[f"{used}_{name}"], weights[f"{unused}_{name}"] = (
                weights[f"{unused}_{name}"],
                None,
            )
