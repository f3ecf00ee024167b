"""`spacy relvote grid`."""

import json
import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import srsly
import torch
from spacy.schemas import ConfigSchemaTraining
from spacy.util import load_config, registry
from thinc.api import ConfigValidationError
from typer import Argument, Option
from wasabi import msg

from ..errors import RelvoteError
from ..io.outputs import write_files
from ..io.provenance import DEFAULT_BASE, load_pipeline
from ..io.workers import map_in_order
from ..presets import make_config, override
from .init_config import base_of
from .options import BASE_HELP, GpuIdOption
from .reports import use_device
lazy from ..experiments.grid import Grid, in_order
lazy from ..experiments.runs import Run
lazy from ..experiments.scores import GridScorer
lazy from ..experiments.tables import label_table, overall_table
lazy from ..formats.record import error_context

# For each system, and for each seed, the runs that vote.
Plan = Mapping[str, list[list[Run]]]


def grid(
    files: Annotated[
        list[Path], Argument(metavar="GRIDS...", help="YAML files that list overrides and seeds.")
    ],
    output: Annotated[Path, Option(help="The folder for finished runs and the tables.")],
    train: Annotated[Path, Option(help="The .spacy corpus to train on.")],
    dev: Annotated[Path, Option(help="The corpus that picks checkpoints and ranks systems.")],
    test: Annotated[list[Path] | None, Option(help="One more corpus to score; repeat it.")] = None,
    base: Annotated[str | None, Option(help=f"{BASE_HELP} Default: that of --train.")] = None,
    set: Annotated[list[str] | None, Option(help="NAME=VALUE for every run; repeat it.")] = None,
    n_process: Annotated[int, Option(min=1, help="How many runs to train at a time.")] = 1,
    gpu_id: GpuIdOption = -1,
) -> None:
    """Train a grid of configs and rank them on dev. Run it again to resume."""
    if len({file.stem for file in files}) < len(files):
        raise RelvoteError("The grid files need different names: each names its table.")
    grids = {file: Grid.read(file) for file in files}
    base = base or base_of(train) or DEFAULT_BASE
    nlp = load_pipeline(base)
    common = dict(map(_parse_assignment, set or []))
    common |= {"paths.train": str(train), "paths.dev": str(dev), "paths.base": base}
    plans = {}
    for file, grid in grids.items():
        try:
            plans[file] = _plan(grid, common, nlp.meta["lang"], output / "runs")
        except (ConfigValidationError, ValueError) as error:
            raise RelvoteError(f"{file}: {str(error).strip()}") from error

    corpora = [dev, *(test or [])]
    runs = {run.key: (name, run) for plan in plans.values() for name, run in _runs(plan)}
    waiting = [run for _, run in runs.values() if not run.is_done(corpora)]
    msg.info(f"{len(runs)} distinct runs, {len(waiting)} of them still to train")
    work = partial(_train, corpora=corpora, gpu_id=gpu_id, n_process=n_process)
    for count, run in enumerate(map_in_order(work, waiting, n_process), start=1):
        name, record = runs[run.key][0], run.record()
        score, step = max(record["checkpoints"])
        print(
            f"{count}/{len(waiting)} {name}, seed {run.config['system']['seed']}: dev "
            f"{100 * score:.2f} at step {step}, {record['seconds']:.0f} s",
            flush=True,
        )
    scorer = GridScorer(nlp.vocab, corpora)
    for file, grid in grids.items():
        _report(grid, plans[file], scorer, corpora, output / f"{file.stem}.md")


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise RelvoteError(f"--set takes NAME=VALUE, and not {assignment!r}.")
    with error_context(f"--set {name}"):
        return name, srsly.yaml_loads(value)


def _plan(grid: Grid, common: dict[str, Any], lang: str, folder: Path) -> Plan:
    """Builds every config, so that a mistake in any shows before training starts."""
    if grid.config is not None:
        config = load_config(grid.config, interpolate=False)
    else:
        config = make_config(str(grid.preset), base=common["paths.base"], lang=lang)
    plan = {}
    for row in grid.rows():
        members = [override(config, in_order(settings, common)) for settings in row.members]
        for member in members:
            registry.resolve(member.interpolate()["training"], schema=ConfigSchemaTraining)
        plan[row.name] = [
            [Run(each.merge({"system": {"seed": seed}}), folder) for each in members]
            for seed in grid.seeds
        ]
    return plan


def _runs(plan: Plan) -> Iterator[tuple[str, Run]]:
    return ((name, runs[0]) for name, seeds in plan.items() for runs in seeds if len(runs) == 1)


def _train(run: Run, *, corpora: list[Path], gpu_id: int, n_process: int) -> Run:
    if n_process > 1:
        torch.set_num_threads(max(1, (os.process_cpu_count() or 1) // n_process))
    use_device(gpu_id)
    run.train(corpora, gpu_id)
    return run


def _report(grid: Grid, plan: Plan, scorer: GridScorer, corpora: list[Path], path: Path) -> None:
    """Rank the systems on dev, the first corpus, and give the tables of all in that order."""
    scores = {name: [scorer.score(name, runs) for runs in seeds] for name, seeds in plan.items()}
    ranking = sorted(scores, key=lambda name: -fmean(each[0][grid.score] for each in scores[name]))
    results, text = {}, ""
    for number, corpus in enumerate(corpora):
        ranked = {name: [each[number] for each in scores[name]] for name in ranking}
        results[str(corpus)] = ranked
        tables = [overall_table(ranked), *([label_table(ranked)] if grid.per_label else [])]
        text += "\n".join([f"## {corpus}\n", *tables, ""])
    print(text)
    details = json.dumps(results, indent=2, ensure_ascii=False) + "\n"
    write_files({path: text.encode(), path.with_suffix(".json"): details.encode()})
    msg.good(f"Wrote {path} and its .json")
