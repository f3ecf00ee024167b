"""Draw accuracy against speed, with one panel for each of the benchmark's JSON files.

python -m benchmarks.plot metrics/conll04.json --output docs/speed.svg
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.transforms import Bbox

_OURS = {"color": "#0b6bb0", "marker": "o"}
_OTHERS = {"color": "#666666", "marker": "s"}
# Text stays text, which keeps the file small, and the same figures give the same bytes.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "relvote", "font.size": 10}
# Where a label may go, best first: its offset in points, and its alignment.
_PLACES = [
    ((0, 7), "center", "bottom"),
    ((0, -7), "center", "top"),
    ((7, 0), "left", "center"),
    ((-7, 0), "right", "center"),
]


def draw(runs: Sequence[dict[str, Any]], output: Path) -> None:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(4.6 * len(runs), 3.7), layout="constrained")
        panels = figure.subplots(1, len(runs), sharex=True, squeeze=False)[0]
        for panel, run in zip(panels, runs, strict=True):
            _draw_panel(panel, run)
        # Labels are placed in pixels, so the layout has to be final.
        figure.draw_without_rendering()
        for panel, run in zip(panels, runs, strict=True):
            _label(panel, _points(run))
        output.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(output, metadata={"Date": None})


def _points(run: dict[str, Any]) -> list[tuple[str, float, float, dict[str, str]]]:
    """The name, speed, F1 and style of each system that has both figures."""
    return [
        (name, timing["words_per_second"], each["f1"], _OURS if each["kind"] == "ours" else _OTHERS)
        for name, each in run["systems"].items()
        if each["f1"] is not None and (timing := each["parsed"].get("short"))
    ]


def _draw_panel(panel: Axes, run: dict[str, Any]) -> None:
    settings = run["settings"]
    for _, speed, f1, style in _points(run):
        panel.scatter(speed, f1, s=45, zorder=3, **style)
    threads = "one thread" if settings["threads"] == 1 else f"{settings['threads']} threads"
    panel.set(
        title=run["title"],
        xscale="log",
        xlabel=f"Words a second from parsed Docs, {'GPU' if settings['gpu_id'] >= 0 else threads}",
        ylabel=f"{settings['average'].capitalize()}-F1",
    )
    panel.margins(0.2)
    panel.xaxis.set_major_locator(LogLocator())
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.xaxis.set_minor_formatter(NullFormatter())
    panel.grid(color="#e6e6e6")
    panel.spines[["top", "right"]].set_visible(False)


def _label(panel: Axes, points: Sequence[tuple[str, float, float, dict[str, str]]]) -> None:
    """Put each name at the first place where it covers no point and no other name."""
    centres = [panel.transData.transform((speed, f1)) for _, speed, f1, _ in points]
    taken = [Bbox([centre, centre]).padded(5) for centre in centres]
    for name, speed, f1, style in points:
        label = panel.annotate(name, (speed, f1), (0, 0), textcoords="offset points")
        for offset, across, up in _PLACES:
            label.set(position=offset, ha=across, va=up, color=style["color"], in_layout=False)
            if not label.get_window_extent().count_overlaps(taken):
                break
        taken.append(label.get_window_extent())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, required=True, help="an .svg or .png file")
    options = parser.parse_args()
    runs = []
    for path in options.results:
        try:
            runs.append(json.loads(path.read_text()))
        except (OSError, ValueError) as error:
            parser.error(f"Cannot read {path}: {error}")
        if not _points(runs[-1]):
            parser.error(f"No system in {path} has both an F1 and a speed on the short workload.")
    draw(runs, options.output)


if __name__ == "__main__":
    main()
