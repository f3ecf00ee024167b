"""`spacy relvote compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..bootstrap import check_settings
from ..pipeline.components import get_voter
from ..provenance import load_pipeline
from ..training.comparison import compare
from ..training.evaluation import predict_corpus
from .reports import check_outputs, percent, print_table, use_device, write_json


class Side(NamedTuple):
    """A pipeline's name, and its voters; None for those that it loads with."""

    model: str
    voters: Sequence[str] | None


def report_comparison(
    a: Side,
    b: Side,
    data: Path,
    *,
    gold_entities: bool,
    output: Path | None,
    n_resamples: int,
    seed: int,
    gpu_id: int,
) -> None:
    check_settings(n_resamples, seed)
    check_outputs([data], [output])
    use_device(gpu_id)
    # A model on both sides is loaded once and run once, with the voters of both.
    pipelines = {model: load_pipeline(model) for model in dict.fromkeys([a.model, b.model])}
    pipes = {model: get_voter(nlp) for model, nlp in pipelines.items()}
    sides = [
        (model, tuple(dict.fromkeys(pipes[model].voters if voters is None else voters)))
        for model, voters in (a, b)
    ]
    for model, pipe in pipes.items():
        pipe.select_voters([name for owner, names in sides if owner == model for name in names])
    runs = {
        model: predict_corpus(nlp, data, gold_entities=gold_entities)
        for model, nlp in pipelines.items()
    }
    matches = (runs[model].count_matches(voters) for model, voters in sides)
    result = compare(*matches, n_resamples=n_resamples, seed=seed)

    systems = {}
    for key, (model, voters) in zip("ab", sides, strict=True):
        print(f"{key.upper()}: {model} ({', '.join(voters)})")
        systems[key] = {"model": model, "voters": voters}
    rows = [
        *result["rel_per_type"].items(),
        ("(micro)", result["rel_micro_f"]),
        ("(macro)", result["rel_macro_f"]),
    ]
    print_table(("Label", "F of A", "F of B", "B - A", "95% interval", "p"), list(map(_row, rows)))
    write_json(output, {**systems, **result})


def _row(entry: tuple[str, dict[str, Any]]) -> tuple[str, ...]:
    name, each = entry
    interval = " to ".join(percent(each, ("low", "high")))
    return name, *percent(each, ("a", "b", "difference")), interval, f"{each['p_value']:.3g}"
