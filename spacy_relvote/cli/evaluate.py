"""`spacy relvote evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option
from wasabi import msg

from ..errors import RelvoteError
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
lazy from ..analysis.outcomes import count_misses, find_outcomes
lazy from ..analysis.report import make_report
lazy from ..evaluation.entities import score_entities
lazy from ..pipeline.components import components_that_set, get_relation_pipe, relation_pipes
lazy from ..training.evaluation import (
    CorpusPredictions,
    can_find_arguments,
    predict_corpus,
    reads_strings,
    score_corpus,
)

_OVERALL = ("micro_p", "micro_r", "micro_f", "macro_f")
_TITLES = {Entities.gold: "With gold entities", Entities.predicted: "End to end, from strings"}
_KEYS = {Entities.gold: "gold_entities", Entities.predicted: "end_to_end"}


def evaluate(
    model: ModelArgument,
    data: DataArgument,
    entities: EntitiesOption = None,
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
    if not relation_pipes(nlp) and components_that_set(nlp, "doc._.relations"):
        raise RelvoteError(
            f"{model} has rules and no voters. Score it with 'spacy benchmark accuracy'."
        )
    if voters is not None:
        get_relation_pipe(nlp).select_voters(split_names(voters))
    for pipe in relation_pipes(nlp) if threshold is not None else ():
        pipe.set_threshold(threshold)
    main = entities or (Entities.predicted if reads_strings(nlp) else Entities.gold)
    run = predict_corpus(nlp, data, gold_entities=main is Entities.gold)
    outcomes = find_outcomes(run)
    summaries = {main: _summarise(run, main)}
    if main is Entities.predicted or (entities is None and can_find_arguments(nlp)):
        (other,) = {*Entities} - {main}
        beside = predict_corpus(nlp, data, gold_entities=other is Entities.gold)
        summaries[other] = _summarise(beside, other)
    scores = {**summaries[main], **score_corpus(run), "misses": count_misses(outcomes)}
    scores |= {"entities": main} | {_KEYS[mode]: each for mode, each in summaries.items()}
    prefix, noun = run.matcher.prefix, run.matcher.noun
    overall = [f"{prefix}_{name}" for name in _OVERALL]
    print(f"{_TITLES[main]}{', by facts' * (noun == 'facts')}:")
    print_table(
        ("Label", "P", "R", "F", "Gold"),
        [
            (label, *percent(each, "prf"), each["support"])
            for label, each in scores[f"{prefix}_per_type"].items()
        ],
    )
    print_table(
        ("Voter", "P", "R", "Micro-F", "Macro-F"),
        [
            (name, *percent(each, overall))
            for name, each in [*scores["voters"].items(), ("(vote)", scores)]
        ],
    )
    print_table(
        ("Threshold", "P", "R", "Micro-F"),
        [(each["threshold"], *percent(each, "prf")) for each in scores["thresholds"]],
    )
    print(f"Calibration error: {100 * scores['calibration_error']:.2f} points")
    misses = (f"{count} {cause.replace('_', ' ')}" for cause, count in scores["misses"].items())
    print(f"Gold {noun} missed: {', '.join(misses)}")
    _print_summaries(summaries, overall[:3])
    write_json(output, scores)
    if report is not None:
        title = f"{model} on {data}, with {main} entities"
        write_files({report: make_report(run, outcomes, scores, title).encode()})
        msg.good(f"Wrote {report}")


def _summarise(run: CorpusPredictions, mode: Entities) -> dict[str, Any]:
    summary = {**run.score(run.pipe.voters), "baseline": run.score_baseline()}
    if mode is Entities.predicted:
        generator = run.pipe.generator
        summary |= score_entities(
            run.examples, spans_key=generator.spans_key, label_map=generator.label_map
        )
    return summary


def _print_summaries(summaries: dict[Entities, dict[str, Any]], keys: list[str]) -> None:
    rows: list[tuple[str, ...]] = []
    for mode, each in summaries.items():
        rows.append((_TITLES[mode], *percent(each, keys)))
        rows.append(("- baseline: every pair related", *percent(each["baseline"], keys)))
        if "ents_f" in each:
            rows.append(("- the entities alone", *percent(each, ("ents_p", "ents_r", "ents_f"))))
    print_table(("Summary", "P", "R", "Micro-F"), rows)
