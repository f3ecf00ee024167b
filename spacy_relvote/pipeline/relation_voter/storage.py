"""The stored form of a trained pipe: one JSON document and one safetensors file."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ...arrays.keys import Array
from ...decoding.decoder import Decoder
from ...errors import RelvoteError, check_version
from ...features.schema import Schema
from ...pairs.classes import Classes
from ...pairs.generator import Scope

FORMAT_VERSION = 1
CFG_FILE, WEIGHTS_FILE = "cfg", "weights.safetensors"
# Only for a committee with a tok2vec, in thinc's own format.
TOK2VEC_FILE = "tok2vec"


@dataclass(frozen=True)
class Learned:
    """What `initialize` takes from the training data."""

    classes: Classes
    schema: Schema
    scope: Scope


def dump(learned: Learned | None, decoder: Decoder, weights: dict[str, Array]) -> dict[str, bytes]:
    """The contents of each file. An untrained pipe is stored too, and loads as one."""
    cfg: dict[str, Any] = {"format_version": FORMAT_VERSION}
    arrays = {f"voters.{name}": value for name, value in weights.items()}
    if learned is not None:
        cfg.update(learned.scope.to_cfg() | decoder.to_cfg())
        cfg.update(classes=learned.classes.to_data(), schema={})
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


def parse(
    files: dict[str, bytes], source: str, decoder: Decoder
) -> tuple[Learned | None, Decoder, dict[str, Array]]:
    """The reverse of `dump`. `source` names the pipe in errors, and `decoder` has its settings."""
    with checking(source):
        cfg = json.loads(files[CFG_FILE])
        check_version(cfg["format_version"], FORMAT_VERSION, source)
        arrays = safetensors.numpy.load(files[WEIGHTS_FILE])
        if "classes" not in cfg:
            return None, decoder, {}
        schema = Schema(**_nest(cfg["schema"] | _section(arrays, "schema.")))
        if schema.encoded_width and TOK2VEC_FILE not in files:
            raise KeyError(TOK2VEC_FILE)
        learned = Learned(Classes(cfg["classes"]), schema, Scope.from_cfg(cfg))
        return learned, decoder.from_cfg(cfg), _section(arrays, "voters.")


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
