"""`spacy relvote evaluate`."""

from pathlib import Path

from wasabi import msg

from ..analysis.outcomes import count_misses, find_outcomes
from ..analysis.report import make_report
from ..outputs import write_files
from ..pipeline.components import get_voter
from ..provenance import load_pipeline
from ..training.evaluation import evaluate, predict_corpus
from .reports import check_outputs, percent, print_table, use_device, write_json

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
    report: Path | None,
) -> None:
    check_outputs([data], [output, report])
    use_device(gpu_id)
    nlp = load_pipeline(model)
    if voters is not None:
        get_voter(nlp).select_voters(voters)
    if threshold is not None:
        get_voter(nlp).set_threshold(threshold)
    run = predict_corpus(nlp, data, gold_entities=gold_entities)
    outcomes = find_outcomes(run)
    scores = {**evaluate(run), "misses": count_misses(outcomes)}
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
    misses = (f"{count} {cause.replace('_', ' ')}" for cause, count in scores["misses"].items())
    print(f"Gold relations missed: {', '.join(misses)}")
    write_json(output, scores)
    if report is not None:
        title = f"{model} on {data}, with {'gold' if gold_entities else 'predicted'} entities"
        write_files({report: make_report(run, outcomes, scores, title).encode()})
        msg.good(f"Wrote {report}")
