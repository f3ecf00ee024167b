"""`spacy relvote evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option
from wasabi import msg

from ..io.outputs import write_files
from ..io.provenance import load_pipeline
from .options import (
    DataArgument,
    Entities,
    EntitiesOption,
    GpuIdOption,
    ModelArgument,
    ScoresOption,
    ThresholdOption,
    split_names,
)
from .reports import check_outputs, percent, print_table, use_device, write_json
lazy from ..analysis.evaluation import predict_corpus, score_corpus
lazy from ..analysis.outcomes import count_misses, find_outcomes
lazy from ..analysis.report import make_report
lazy from ..pipeline.components import get_relation_pipe

_OVERALL = ("rel_micro_p", "rel_micro_r", "rel_micro_f", "rel_macro_f")


def evaluate(
    model: ModelArgument,
    data: DataArgument,
    entities: EntitiesOption = Entities.gold,
    output: ScoresOption = None,
    voters: Annotated[str | None, Option(help="Let only these vote: NAME,NAME.")] = None,
    threshold: ThresholdOption = None,
    report: Annotated[
        Path | None, Option(help="Write scores and errors to this HTML page.")
    ] = None,
    gpu_id: GpuIdOption = -1,
) -> None:
    """Score a trained pipeline, per label and per voter."""
    check_outputs([data], [output, report])
    use_device(gpu_id)
    nlp = load_pipeline(model)
    if voters is not None:
        get_relation_pipe(nlp).select_voters(split_names(voters))
    if threshold is not None:
        get_relation_pipe(nlp).set_threshold(threshold)
    run = predict_corpus(nlp, data, gold_entities=entities is Entities.gold)
    outcomes = find_outcomes(run)
    scores = {**score_corpus(run), "misses": count_misses(outcomes)}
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
        title = f"{model} on {data}, with {entities} entities"
        write_files({report: make_report(run, outcomes, scores, title).encode()})
        msg.good(f"Wrote {report}")
