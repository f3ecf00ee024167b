"""A grid file, and the rows of configs that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

import srsly
from pydantic import BaseModel, Field, model_validator

from ..formats.record import error_context

Settings = dict[str, Any]


@dataclass(frozen=True)
class Row:
    """A system: the vote of the committees that `members` change the grid's config into."""

    name: str
    members: list[Settings]


class Grid(BaseModel, extra="forbid"):
    """docs/experiments.md describes the fields."""

    preset: str | None = None
    config: Path | None = None
    score: Literal["rel_micro_f", "rel_macro_f"] = "rel_micro_f"
    per_label: bool = False
    seeds: list[int] = Field([0], min_length=1)
    overrides: Settings = {}
    runs: dict[str, Settings] = Field({"": {}}, min_length=1)
    vary: dict[str, list[Any]] = {}
    votes: dict[str, list[str]] = {}

    @classmethod
    def read(cls, path: Path) -> Grid:
        with error_context(str(path)):
            grid = cls.model_validate(srsly.yaml_loads(path.read_text(encoding="utf-8-sig")))
        return grid.model_copy(update={"config": grid.config and path.parent / grid.config})

    @model_validator(mode="after")
    def _check(self) -> Grid:
        if (self.preset is None) == (self.config is None):
            raise ValueError("give either 'preset' or 'config'")
        if len(set(self.seeds)) < len(self.seeds) or not all(self.vary.values()):
            raise ValueError("'seeds' must differ, and each list under 'vary' needs a value")
        for name, runs in self.votes.items():
            if name in self.runs or not runs or not set(runs) <= set(self.runs):
                raise ValueError(f"the vote '{name}' needs a name of its own, and a list of 'runs'")
        return self

    def rows(self) -> Iterator[Row]:
        """Every run and every vote, under each combination of the values to vary."""
        systems = {name: [name] for name in self.runs} | self.votes
        for values in product(*self.vary.values()):
            varied = dict(zip(self.vary, values, strict=True))
            labels = [f"{key.rpartition('.')[2]}={value}" for key, value in varied.items()]
            for name, runs in systems.items():
                members = [in_order(self.overrides, self.runs[run], varied) for run in runs]
                yield Row(", ".join(filter(None, [name, *labels])) or "(config)", members)


def in_order(*layers: Settings) -> Settings:
    """Merge so that later settings also apply later: one may change a block that another set."""
    merged: Settings = {}
    for settings in layers:
        merged = {key: value for key, value in merged.items() if key not in settings} | settings
    return merged
