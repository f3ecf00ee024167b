"""Having the systems take turns, so that a slow spell of the machine falls on all of them."""

import statistics
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .processes import Remote, in_process
from .systems import LITERAL, OURS, Spec
from .timer import PARSED, RAW, Timer
from .workloads import SENTENCE, SHORT, Workload


@dataclass(frozen=True, kw_only=True)
class Settings:
    corpus: Path
    threads: int
    repeats: int
    seconds: float
    average: str
    score: bool
    f1: Mapping[str, float]
    label_map: Mapping[str, str]


def measure_systems(
    specs: Sequence[Spec], workloads: dict[str, Workload], settings: Settings
) -> dict[str, dict[str, Any]]:
    """Each system's results by name. All stay loaded, and only one runs at a time."""
    results = {spec.name: {"kind": spec.kind, "source": spec.source} for spec in specs}
    with ExitStack() as stack:
        timers = {}
        for spec in specs:
            announce(f"Loading {spec.name}")
            process = in_process(Timer, spec, workloads, threads=settings.threads)
            timers[spec.name] = stack.enter_context(process)
        readers = {
            name: each for name, each in timers.items() if each("describe").get("reads_text")
        }
        for source, able in ((PARSED, timers), (RAW, readers)):
            for name, workload in workloads.items():
                announce(f"Timing {source} input: {name}")
                for system, timing in _take_turns(able, source, name, workload, settings).items():
                    results[system].setdefault(source, {})[name] = timing
        for spec in specs:
            result, timer = results[spec.name], timers[spec.name]
            # Before scoring, whose memory is not the system's.
            result.update(timer("describe"), f1=settings.f1.get(spec.name))
            if spec.kind == OURS and settings.score and result["f1"] is None:
                announce(f"Scoring {spec.name}")
                result["f1"] = timer("score", settings.corpus, settings.average)
            if settings.score and result.get("has_recogniser"):
                options = settings.corpus, settings.average, settings.label_map
                result["f1_from_strings"] = timer("score_strings", *options)
            if spec.kind == LITERAL and SHORT in workloads:
                ours = next(s.name for s in specs if (s.kind, s.source) == (OURS, spec.source))
                n_docs = result[PARSED][SHORT]["docs"]
                found = zip(
                    timer("relations", n_docs), timers[ours]("relations", n_docs), strict=True
                )
                same = sum(a == b for a, b in found)
                result["agreement"] = {"system": ours, "same": same, "docs": n_docs}
    return results


def announce(step: str) -> None:
    print(step, file=sys.stderr, flush=True)


def _take_turns(
    timers: Mapping[str, Remote], source: str, name: str, workload: Workload, settings: Settings
) -> dict[str, dict[str, Any]]:
    n_docs = {
        system: timer("warm_up", source, name, settings.seconds) for system, timer in timers.items()
    }
    turns: dict[str, list[float]] = {system: [] for system in timers}
    order = list(timers)
    for _ in range(settings.repeats):
        for system in order:
            # One long Doc can take a slow system more than the time for all its turns.
            if not settings.seconds or sum(turns[system]) < 2 * settings.repeats * settings.seconds:
                turns[system].append(timers[system]("turn", source, name, n_docs[system]))
        order = order[1:] + order[:1]
    timings = {}
    for system, seconds in turns.items():
        size, median = workload.size(n_docs[system]), statistics.median(seconds)
        if name == SENTENCE:
            figure = {"milliseconds": 1000 * median}
        else:
            figure = {"words_per_second": size["words"] / median}
        timings[system] = {**size, "seconds": seconds, **figure}
    return timings
