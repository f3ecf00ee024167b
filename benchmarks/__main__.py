"""Measure the speed, size and memory of relation pipelines, side by side in one run.

    python -m benchmarks corpus/conll04/test.spacy paper=training/conll04/model-best \\
        --literal paper --peer rel_component=PATH --code CODE.py --output metrics/conll04.json

Prints Markdown tables. Workloads: the corpus as it is (short), joined twenty Docs at a time
(long), and about the quarter of it with the fewest (sparse) and most (dense) entities a sentence.
"""

import argparse
import json
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from spacy_relvote import RelvoteError
from spacy_relvote.errors import check_range
from spacy_relvote.io.outputs import write_files

from .machine import describe_machine
from .schedule import Settings, announce, measure_systems
from .systems import ENCODER, LITERAL, OURS, PEER, Spec
from .tables import format_results
from .training import measure_training
from .workloads import THROUGHPUT_WORKLOADS, make_workloads


def main(argv: Sequence[str] | None = None) -> None:
    options = _make_parser().parse_intermixed_args(argv)
    specs = _make_specs(options)
    _check(options, specs)
    given = {**vars(options), "f1": dict(options.f1), "label_map": dict(options.label_map)}
    settings = Settings(**{field.name: given[field.name] for field in fields(Settings)})
    workloads = make_workloads(options.corpus, names=options.workloads, max_docs=options.docs)
    recorded = ("threads", "repeats", "seconds", "docs", "average", "gpu_id")
    results = {
        "title": options.title or str(options.corpus),
        "machine": describe_machine(),
        "settings": {"corpus": str(options.corpus), **{key: given[key] for key in recorded}},
        "workloads": {name: workload.size() for name, workload in workloads.items()},
        "systems": measure_systems(specs, workloads, settings) if specs else {},
        "training": {},
    }
    try:
        for name, arguments in options.train:
            announce(f"Training {name}")
            results["training"][name] = measure_training(
                arguments, threads=options.threads, gpu_id=options.gpu_id
            )
    finally:
        # A training run that fails should not cost the figures already taken.
        print(format_results(results))
        if options.output is not None:
            write_files({options.output: (json.dumps(results, indent=2) + "\n").encode()})


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument

    def add_many(flag: str, metavar: str, convert: Callable[[str], Any], help: str) -> None:
        add(flag, action="append", default=[], metavar=metavar, type=convert, help=help)

    add("corpus", type=Path, help="a parsed corpus, from 'spacy relvote convert'")
    add("pipelines", nargs="*", metavar="NAME=PATH", type=_named(str), help="our pipelines")
    add_many("--peer", "NAME=PATH", _named(str), "a pipeline that ends in a relation component")
    add_many("--code", "FILE", Path, "a Python file that registers the peers' components")
    add_many("--literal", "NAME", str, "also time the literal version of this pipeline of ours")
    add_many("--encoder", "MODEL", str, "also time one pass a pair of this Hugging Face model")
    add_many("--f1", "NAME=PERCENT", _named(float), "a system's F1; ours are otherwise scored")
    add_many("--label-map", "OLD=NEW", _named(str), "a recogniser's type as the corpus has it")
    add_many(
        "--train",
        "'NAME=CONFIG ...'",
        _named(shlex.split),
        "also measure 'spacy train' with these arguments, such as --paths.train and --code",
    )
    add("--no-score", dest="score", action="store_false", help="do not score our pipelines")
    add("--average", choices=("micro", "macro"), default="micro", help="SemEval's is macro")
    add("--workloads", nargs="+", choices=THROUGHPUT_WORKLOADS, default=THROUGHPUT_WORKLOADS)
    add("--threads", type=int, default=1, help="threads for each system (default: 1)")
    add("--repeats", type=int, default=3, help="turns for each timing (default: 3)")
    add(
        "--seconds",
        type=float,
        default=1.0,
        help="give a system only the Docs that fit in a turn this long (default: 1; 0 for all)",
    )
    add("--docs", type=int, default=0, help="time on a sample of this many of the corpus's Docs")
    add("--gpu-id", type=int, default=-1, help="for all but the literal version (default: CPU)")
    add("--title", help="the corpus's name in the tables and the picture")
    add("--output", type=Path, help="write the results to this JSON file")
    return parser


def _named(convert: Callable[[str], Any]) -> Callable[[str], tuple[str, Any]]:
    def named_value(text: str) -> tuple[str, Any]:
        name, _, value = text.partition("=")
        if not name or not value:
            raise argparse.ArgumentTypeError(f"'{text}' is not of the form NAME=VALUE")
        return name, convert(value)

    return named_value


def _make_specs(options: argparse.Namespace) -> list[Spec]:
    ours, gpu_id = dict(options.pipelines), options.gpu_id
    if unknown := set(options.literal) - set(ours):
        raise RelvoteError(f"--literal names '{min(unknown)}'. Name one of {list(ours)}.")
    return [
        *(Spec(name, OURS, path, gpu_id=gpu_id) for name, path in options.pipelines),
        *(Spec(name, PEER, path, tuple(options.code), gpu_id) for name, path in options.peer),
        *(Spec(f"{name}, literal", LITERAL, ours[name]) for name in options.literal),
        *(Spec(f"{model} per pair", ENCODER, model, gpu_id=gpu_id) for model in options.encoder),
    ]


def _check(options: argparse.Namespace, specs: Sequence[Spec]) -> None:
    for name, least in {"threads": 1, "repeats": 1, "seconds": 0, "docs": 0}.items():
        check_range(f"--{name}", getattr(options, name), least)
    names = [spec.name for spec in specs]
    if not names and not options.train:
        raise RelvoteError("There is nothing to measure. Give a pipeline as NAME=PATH.")
    for group in (names, [name for name, _ in options.train]):
        if len(set(group)) < len(group):
            raise RelvoteError(f"A name occurs twice in {group}. Give each its own.")
    if unknown := set(dict(options.f1)) - set(names):
        raise RelvoteError(f"--f1 names '{min(unknown)}'. Name one of {names}.")
    for path in options.code:
        if not path.is_file():
            raise RelvoteError(f"--code names {path}, which is not a file.")
    if options.output is not None and options.output.resolve() == options.corpus.resolve():
        raise RelvoteError(f"--output would overwrite the corpus {options.corpus}.")


if __name__ == "__main__":
    try:
        main()
    except RelvoteError as error:
        sys.exit(str(error))
