"""`spacy relvote grid`."""

import json
import multiprocessing
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from statistics import fmean
from typing import Any

import srsly
import torch
from spacy.schemas import ConfigSchemaTraining
from spacy.util import load_config, registry
from thinc.api import ConfigValidationError
from wasabi import msg

from ..errors import RelvoteError
from ..experiments.grid import Grid, in_order
from ..experiments.runs import Run
from ..experiments.scores import Judge
from ..experiments.tables import label_table, overall_table
from ..formats.record import reading
from ..outputs import write_files
from ..presets import make_config, override
from ..provenance import DEFAULT_BASE, load_pipeline
from .init_config import base_of
from .reports import use_device

# For each system, and for each seed, the runs that vote.
Plan = Mapping[str, list[list[Run]]]


def run_grids(
    files: list[Path],
    output: Path,
    *,
    train: Path,
    dev: Path,
    tests: list[Path],
    base: str | None,
    assignments: list[str],
    gpu_id: int,
    n_process: int,
) -> None:
    """Train what `output` does not hold yet, and write a table for each grid file."""
    if len({file.stem for file in files}) < len(files):
        raise RelvoteError("The grid files need different names: each names its table.")
    grids = {file: Grid.read(file) for file in files}
    base = base or base_of(train) or DEFAULT_BASE
    nlp = load_pipeline(base)
    common = dict(map(_parse_assignment, assignments))
    common |= {"paths.train": str(train), "paths.dev": str(dev), "paths.base": base}
    plans = {}
    for file, grid in grids.items():
        try:
            plans[file] = _plan(grid, common, nlp.meta["lang"], output / "runs")
        except (ConfigValidationError, ValueError) as error:
            raise RelvoteError(f"{file}: {str(error).strip()}") from error

    corpora = [dev, *tests]
    runs = {run.key: (name, run) for plan in plans.values() for name, run in _runs(plan)}
    waiting = [(name, run) for name, run in runs.values() if not run.is_done(corpora)]
    msg.info(f"{len(runs)} distinct runs, {len(waiting)} of them still to train")
    for count, (name, run) in enumerate(_train_all(waiting, corpora, gpu_id, n_process), start=1):
        record = run.record()
        score, step = max(record["checkpoints"])
        print(
            f"{count}/{len(waiting)} {name}, seed {run.config['system']['seed']}: dev "
            f"{100 * score:.2f} at step {step}, {record['seconds']:.0f} s",
            flush=True,
        )
    judge = Judge(nlp.vocab, corpora)
    for file, grid in grids.items():
        _report(grid, plans[file], judge, corpora, output / f"{file.stem}.md")


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise RelvoteError(f"--set takes NAME=VALUE, and not {assignment!r}.")
    with reading(f"--set {name}"):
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


def _train_all(
    runs: list[tuple[str, Run]], corpora: list[Path], gpu_id: int, n_process: int
) -> Iterator[tuple[str, Run]]:
    """Train the runs, and yield each when it is done."""
    if n_process == 1:
        for name, run in runs:
            _train(run, corpora, gpu_id)
            yield name, run
        return
    n_threads = max(1, (os.cpu_count() or 1) // n_process)
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(n_process, context, torch.set_num_threads, (n_threads,))
    try:
        futures = {pool.submit(_train, run, corpora, gpu_id): (name, run) for name, run in runs}
        for future in as_completed(futures):
            future.result()
            yield futures[future]
    finally:
        pool.shutdown(cancel_futures=True)


def _train(run: Run, corpora: list[Path], gpu_id: int) -> None:
    use_device(gpu_id)
    run.train(corpora, gpu_id)


def _report(grid: Grid, plan: Plan, judge: Judge, corpora: list[Path], path: Path) -> None:
    """Rank the systems on dev, the first corpus, and give the tables of all in that order."""
    scores = {name: [judge.score(name, runs) for runs in seeds] for name, seeds in plan.items()}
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
