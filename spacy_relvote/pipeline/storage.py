"""The stored form of a trained pipe: one JSON document and one safetensors file."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ..calibration import Calibration
from ..candidates import Reach, TypePair
from ..errors import FORMAT_VERSION, RelvoteError, check_version
from ..features.schema import Schema
from ..labels import Classes
from ..ragged import Array

CFG_FILE, WEIGHTS_FILE = "cfg", "weights.safetensors"
# Only for a committee with a tok2vec, in thinc's own format.
TOK2VEC_FILE = "tok2vec"


@dataclass(frozen=True)
class Learned:
    """All that a pipe takes from its training data, apart from the weights."""

    classes: Classes
    schema: Schema
    calibration: Calibration = field(default_factory=Calibration)
    # The least score of each label, where the pipe's setting gives none.
    thresholds: Mapping[str, float] = field(default_factory=dict)
    # A pair that the first voter finds less likely than this to be related goes to no other.
    screen: float = 0.0
    # Pairs of these types are not judged.
    unrelated: frozenset[TypePair] = frozenset()
    # These two apply where the pipe's settings leave them open.
    spans_key: str | None = None
    reach: Reach = field(default_factory=Reach)


def dump(learned: Learned | None, weights: dict[str, Array]) -> dict[str, bytes]:
    """The contents of each file. An untrained pipe is stored too, and loads as one."""
    cfg: dict[str, Any] = {"format_version": FORMAT_VERSION}
    arrays = {f"voters.{name}": value for name, value in weights.items()}
    if learned is not None:
        cfg.update(classes=learned.classes.to_data(), calibration=[*learned.calibration], schema={})
        cfg.update(unrelated=sorted(learned.unrelated), spans_key=learned.spans_key)
        cfg.update(
            reach=learned.reach._asdict(), thresholds=learned.thresholds, screen=learned.screen
        )
        for name, value in _flatten(vars(learned.schema)).items():
            if isinstance(value, np.ndarray):
                arrays[f"schema.{name}"] = value
            else:
                cfg["schema"][name] = value
    return {
        CFG_FILE: json.dumps(cfg, indent=2).encode(),
        WEIGHTS_FILE: safetensors.numpy.save(arrays),
    }


def read_folder(folder: Path) -> dict[str, bytes]:
    paths = (folder / name for name in (CFG_FILE, WEIGHTS_FILE, TOK2VEC_FILE))
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def parse(files: dict[str, bytes], source: str) -> tuple[Learned | None, dict[str, Array]]:
    """The reverse of `dump`. `source` names the pipe in errors."""
    with checking(source):
        cfg = json.loads(files[CFG_FILE])
        check_version(cfg["format_version"], source)
        arrays = safetensors.numpy.load(files[WEIGHTS_FILE])
        if "classes" not in cfg:
            return None, {}
        schema = Schema(**_nest(cfg["schema"] | _section(arrays, "schema.")))
        if schema.encoded_width and TOK2VEC_FILE not in files:
            raise KeyError(TOK2VEC_FILE)
        learned = Learned(
            Classes(cfg["classes"]),
            schema,
            Calibration(*cfg.get("calibration", ())),
            thresholds=cfg.get("thresholds", {}),
            screen=cfg.get("screen", 0.0),
            unrelated=frozenset(map(tuple, cfg.get("unrelated", ()))),
            spans_key=cfg.get("spans_key"),
            reach=Reach(**cfg.get("reach", {})),
        )
        return learned, _section(arrays, "voters.")


@contextmanager
def checking(source: str) -> Iterator[None]:
    """Turn a failure to read the stored pipe into an error that says so."""
    try:
        yield
    except RelvoteError:
        raise
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise RelvoteError(
            f"{source} is damaged or incomplete ({error!r}). Copy or train it again."
        ) from error


def _section(arrays: dict[str, Array], prefix: str) -> dict[str, Array]:
    return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}


def _flatten(nested: Mapping[str, Any]) -> dict[str, Any]:
    flat = {}
    for name, value in nested.items():
        if isinstance(value, Mapping):
            flat.update({f"{name}.{key}": each for key, each in _flatten(value).items()})
        else:
            flat[name] = value
    return flat


def _nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `_flatten`, in order of name. spaCy's `dot_to_dict` would lower the case."""
    nested: dict[str, Any] = {}
    for name, value in sorted(flat.items()):
        *sections, key = name.split(".", 2)
        holder = nested
        for section in sections:
            holder = holder.setdefault(section, {})
        holder[key] = value
    return nested
