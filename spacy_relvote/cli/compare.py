"""`spacy relvote compare`."""

from typing import Annotated, Any

from typer import Option

from ..bootstrap import DEFAULT_RESAMPLES, check_settings
from ..io.provenance import load_pipeline
from .options import (
    DataArgument,
    Entities,
    EntitiesOption,
    GpuIdOption,
    ModelArgument,
    ScoresOption,
    split_names,
)
from .reports import check_outputs, percent, print_table, use_device, write_json
lazy from ..evaluation.comparison import compare_matches
lazy from ..pipeline.components import get_relation_pipe
lazy from ..training.evaluation import predict_corpus, reads_strings


def compare(
    model_a: ModelArgument,
    model_b: ModelArgument,
    data: DataArgument,
    entities: EntitiesOption = None,
    output: ScoresOption = None,
    voters_a: Annotated[str | None, Option(help="Let only these vote in A: NAME,NAME.")] = None,
    voters_b: Annotated[str | None, Option(help="Let only these vote in B: NAME,NAME.")] = None,
    resamples: Annotated[int, Option(help="How often to resample.")] = DEFAULT_RESAMPLES,
    seed: Annotated[int, Option(help="The seed of the resampling.")] = 0,
    gpu_id: GpuIdOption = -1,
) -> None:
    """Test whether two pipelines' scores differ, by a paired bootstrap over documents."""
    check_settings(resamples, seed)
    check_outputs([data], [output])
    use_device(gpu_id)
    # A model on both sides is loaded once and run once, with the voters of both.
    pipelines = {model: load_pipeline(model) for model in dict.fromkeys([model_a, model_b])}
    pipes = {model: get_relation_pipe(nlp) for model, nlp in pipelines.items()}
    sides = [
        (
            model,
            tuple(dict.fromkeys(pipes[model].voters if voters is None else split_names(voters))),
        )
        for model, voters in ((model_a, voters_a), (model_b, voters_b))
    ]
    for model, pipe in pipes.items():
        pipe.select_voters([name for owner, names in sides if owner == model for name in names])
    from_strings = all(map(reads_strings, pipelines.values()))
    entities = entities or (Entities.predicted if from_strings else Entities.gold)
    runs = {
        model: predict_corpus(nlp, data, gold_entities=entities is Entities.gold)
        for model, nlp in pipelines.items()
    }
    matches = ([*runs[model].matcher(runs[model].vote(voters))] for model, voters in sides)
    prefix = runs[model_a].matcher.prefix
    result = compare_matches(*matches, n_resamples=resamples, seed=seed, prefix=prefix)

    print(f"With {entities} entities{', by facts' * (prefix == 'fact')}.")
    systems: dict[str, Any] = {"entities": entities}
    for key, (model, voters) in zip("ab", sides, strict=True):
        print(f"{key.upper()}: {model} ({', '.join(voters)})")
        systems[key] = {"model": model, "voters": voters}
    rows = [
        *result[f"{prefix}_per_type"].items(),
        ("(micro)", result[f"{prefix}_micro_f"]),
        ("(macro)", result[f"{prefix}_macro_f"]),
    ]
    print_table(("Label", "F of A", "F of B", "B - A", "95% interval", "p"), list(map(_row, rows)))
    write_json(output, {**systems, **result})


def _row(entry: tuple[str, dict[str, Any]]) -> tuple[str, ...]:
    name, each = entry
    interval = " to ".join(percent(each, ("low", "high")))
    return name, *percent(each, ("a", "b", "difference")), interval, f"{each['p_value']:.3g}"
