"""The benchmark's results as Markdown."""

from collections.abc import Iterator, Sequence
from typing import Any

from .systems import ENCODER, LITERAL, OURS, PEER
from .timer import PARSED, RAW

Results = dict[str, Any]

_TITLES = {PARSED: "From Docs with entities and a parse", RAW: "From raw text"}


def format_results(results: Results) -> str:
    return "\n\n".join(_blocks(results))


def _blocks(results: Results) -> Iterator[str]:
    settings, systems = results["settings"], results["systems"]
    yield f"## {results['title']}"
    yield (
        f"{results['machine']['processor']}, {settings['threads']} thread(s), "
        f"the median of {settings['repeats']} turn(s)."
    )
    if systems:
        yield _table(
            ["Workload", "Docs", "Words", "Pairs"],
            [
                [name, *(f"{count:,}" for count in size.values())]
                for name, size in results["workloads"].items()
            ],
        )
        for source in _TITLES:
            yield from _speeds(results, source)
        yield from _against_baselines(results)
        yield from _costs(results)
    if results["training"]:
        yield "### Training"
        yield _table(
            ["Config", "Time, s", "CPU time, s", "Peak memory, MB"],
            [
                [name, f"{run['seconds']:,.0f}", f"{run['cpu_seconds']:,.0f}", _mb(run, "peak")]
                for name, run in results["training"].items()
            ],
        )


def _speeds(results: Results, source: str) -> Iterator[str]:
    systems = {name: each for name, each in results["systems"].items() if source in each}
    if not systems:
        return
    peer = next((name for name, each in systems.items() if each["kind"] == PEER), None)

    def cell(system: Results, workload: str) -> str:
        timing = system[source][workload]
        if "milliseconds" in timing:
            text = f"{timing['milliseconds']:,.2f} ms"
        else:
            text = f"{timing['words_per_second']:,.0f}"
        if peer is not None:
            text += f" ({_ratio(timing, systems[peer][source][workload])})"
        if timing["docs"] < results["workloads"][workload]["docs"]:
            text += f" [{timing['docs']}]"
        return text

    def f1(system: Results) -> list[str]:
        score = system.get("f1_from_strings")
        return ["" if score is None else f"{score:.1f}"] * (source == RAW)

    yield f"### {_TITLES[source]}"
    yield _table(
        ["System", *results["workloads"], *["End-to-end F1"] * (source == RAW)],
        [
            [name, *(cell(system, workload) for workload in results["workloads"]), *f1(system)]
            for name, system in systems.items()
        ],
    )
    notes = ["Words a second, and the time of a call on one sentence."]
    if peer is not None:
        notes.append(f"In parentheses, how many times as fast as {peer}.")
    if results["settings"]["seconds"]:
        notes.append("In brackets, the Docs timed, where the time allowed did not cover all.")
        notes.append("≈ marks a ratio between different numbers of Docs.")
    given = [name for name, each in systems.items() if not each.get("has_recogniser")]
    if source == RAW and given:
        notes.append(f"Given the gold entities, for lack of a recogniser: {', '.join(given)}.")
    yield " ".join(notes)


def _against_baselines(results: Results) -> Iterator[str]:
    systems, workloads = results["systems"], results["workloads"]
    rows = [
        [f"{name} against {other}", *(_ratio(ours[PARSED][w], base[PARSED][w]) for w in workloads)]
        for other, base in systems.items()
        for name, ours in systems.items()
        if (ours["kind"], base["kind"]) == (OURS, ENCODER)
        or (ours["kind"], base["kind"], ours["source"]) == (OURS, LITERAL, base["source"])
    ]
    if rows:
        yield "### Against the baselines"
        yield _table(["Times as fast", *workloads], rows)
    for system in systems.values():
        if agreement := system.get("agreement"):
            yield (
                f"The literal version of {agreement['system']} found the same relations in "
                f"{agreement['same']} of {agreement['docs']} Docs."
            )


def _costs(results: Results) -> Iterator[str]:
    yield "### Accuracy, loading and size"
    yield _table(
        [
            "System",
            f"{results['settings']['average'].capitalize()}-F1",
            "Load, s",
            "On disk, MB",
            "Relation part, MB",
            "Peak memory, MB",
            "Of that, imports",
            "Relation part",
            "Device",
        ],
        [
            [
                name,
                "-" if system["f1"] is None else f"{system['f1']:.1f}",
                f"{system['load_seconds']:.2f}",
                *(_mb(system, key) for key in ("disk", "relation_disk", "peak", "import")),
                ", ".join(system.get("components", ["-"])),
                system["device"],
            ]
            for name, system in results["systems"].items()
        ],
    )


def _ratio(timing: Results, reference: Results) -> str:
    if "milliseconds" in timing:
        ratio = reference["milliseconds"] / timing["milliseconds"]
    else:
        ratio = timing["words_per_second"] / reference["words_per_second"]
    mark = "" if timing["docs"] == reference["docs"] else "≈"
    return f"{mark}{ratio:.2f}x" if ratio >= 0.1 else f"{mark}{ratio:.2g}x"


def _mb(result: Results, name: str) -> str:
    n_bytes = result.get(f"{name}_bytes")
    return "-" if n_bytes is None else f"{n_bytes / 1e6:,.1f}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
