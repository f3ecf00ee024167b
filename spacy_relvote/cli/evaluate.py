"""`spacy relvote evaluate`."""

from pathlib import Path

from ..pipeline.corpus import get_voter
from ..pipeline.evaluation import evaluate
from ..provenance import load_pipeline
from .reports import percent, prepare, print_table, write_json

_OVERALL = ("rel_micro_p", "rel_micro_r", "rel_micro_f", "rel_macro_f")


def report_scores(
    model: str,
    data: Path,
    *,
    gold_entities: bool,
    output: Path | None,
    voters: list[str] | None,
    threshold: float | None,
    gpu_id: int,
) -> None:
    prepare(data, output, gpu_id)
    nlp = load_pipeline(model)
    if voters is not None:
        get_voter(nlp).select_voters(voters)
    if threshold is not None:
        get_voter(nlp).set_threshold(threshold)
    scores = evaluate(nlp, data, gold_entities=gold_entities)
    print_table(
        ("Label", "P", "R", "F", "Gold"),
        [
            (label, *percent(each, "prf"), each["support"])
            for label, each in scores["rel_per_type"].items()
        ],
    )
    print_table(
        ("Voter", "P", "R", "Micro-F", "Macro-F"),
        [
            (name, *percent(each, _OVERALL))
            for name, each in [*scores["voters"].items(), ("(vote)", scores)]
        ],
    )
    print_table(
        ("Threshold", "P", "R", "Micro-F"),
        [(each["threshold"], *percent(each, "prf")) for each in scores["thresholds"]],
    )
    print(f"Calibration error: {100 * scores['calibration_error']:.2f} points")
    write_json(output, scores)
