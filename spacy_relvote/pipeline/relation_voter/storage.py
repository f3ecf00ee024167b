"""The stored form of a trained pipe: one JSON document and one safetensors file."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError
from spacy.strings import get_string_id

from ...arrays.keys import Array
from ...decoding.decoder import Decoder
from ...errors import RelvoteError, check_version
from ...features.schema import Schema
from ...pairs.classes import Classes
from ...pairs.generator import Scope

# Version 2 added the checksums, the settings, the argument types and the reading of layout.
FORMAT_VERSION = 2
CFG_FILE, WEIGHTS_FILE = "cfg", "weights.safetensors"
# Only for a committee with a tok2vec, in thinc's own format.
TOK2VEC_FILE = "tok2vec"


# A fine-tuned starter also has the starter's own files, under this prefix.
KEPT_PREFIX = "starter."
_FILES = (CFG_FILE, WEIGHTS_FILE, TOK2VEC_FILE, KEPT_PREFIX + CFG_FILE, KEPT_PREFIX + WEIGHTS_FILE)
_LINE_ENDS = ("\n", "\n\n", "\r\n", "\r\n\r\n")


@dataclass(frozen=True)
class Learned:
    """What `initialize` takes from the training data."""

    classes: Classes
    schema: Schema
    scope: Scope
    # The settings of the features and the model that the weights depend on, by name.
    settings: Mapping[str, Any] = field(default_factory=dict)


def dump(
    learned: Learned | None,
    decoder: Decoder,
    weights: dict[str, Array],
    extra: Mapping[str, bytes] = frozendict(),
) -> dict[str, bytes]:
    """The contents of each file, with the `extra` ones. An untrained pipe is stored too."""
    cfg: dict[str, Any] = {"format_version": FORMAT_VERSION}
    arrays = {f"voters.{name}": value for name, value in weights.items()}
    if learned is not None:
        cfg.update(learned.scope.to_cfg() | decoder.to_cfg())
        cfg.update(classes=learned.classes.to_data(), settings=learned.settings, schema={})
        for name, value in _flatten(vars(learned.schema)).items():
            if isinstance(value, np.ndarray):
                arrays[f"schema.{name}"] = value
            else:
                cfg["schema"][name] = value
    files = {WEIGHTS_FILE: safetensors.numpy.save(arrays), **extra}
    cfg["checksums"] = {name: zlib.crc32(content) for name, content in files.items()}
    cfg["checksum"] = _checksum(cfg)
    return {CFG_FILE: json.dumps(cfg, indent=2).encode(), **files}


def read_folder(folder: Path) -> dict[str, bytes]:
    paths = (folder / name for name in _FILES)
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob(f"{KEPT_PREFIX}*"):
        stale.unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)


def parse(
    files: dict[str, bytes], source: str, decoder: Decoder
) -> tuple[Learned | None, Decoder, dict[str, Array]]:
    """The reverse of `dump`. `source` names the pipe in errors, and `decoder` has its settings."""
    with checking(source):
        cfg = json.loads(files[CFG_FILE])
        check_version(cfg["format_version"], FORMAT_VERSION, source)
        if cfg["format_version"] > 1 and cfg.pop("checksum") != _checksum(cfg):
            raise ValueError(f"{CFG_FILE} has changed since it was saved")
        for name, checksum in cfg.get("checksums", {}).items():
            if zlib.crc32(files[name]) != checksum:
                raise ValueError(f"{name} has changed since it was saved")
        arrays = safetensors.numpy.load(files[WEIGHTS_FILE])
        if "classes" not in cfg:
            return None, decoder, {}
        schema = Schema(**_nest(cfg["schema"] | section(arrays, "schema.")))
        if schema.encoded_width and TOK2VEC_FILE not in files:
            raise KeyError(TOK2VEC_FILE)
        if cfg["format_version"] == 1:
            # Such a model took line ends for words, if its training data had any.
            line_ends = np.array([*map(get_string_id, _LINE_ENDS)], np.uint64)
            cfg["verbatim"] = bool(np.isin(line_ends, schema.words).any())
        classes, settings = Classes(cfg["classes"]), cfg.get("settings", {})
        learned = Learned(classes, schema, Scope.from_cfg(cfg), settings)
        return learned, decoder.from_cfg(cfg), section(arrays, "voters.")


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


def section[Value](named: dict[str, Value], prefix: str) -> dict[str, Value]:
    return {key.removeprefix(prefix): a for key, a in named.items() if key.startswith(prefix)}


def _checksum(cfg: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(cfg, sort_keys=True).encode())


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


def check_settings(learned: Learned, settings: Mapping[str, Any], source: str) -> None:
    """Refuse settings under which the stored weights would mean something else."""
    for name, stored in learned.settings.items():
        if name in settings and settings[name] != stored:
            raise RelvoteError(
                f"{source} was trained with '{name}' set to {str(stored)[:80]}, and the config "
                f"has {str(settings[name])[:80]}. Keep the settings that it was trained with."
            )


def check_token_features(learned: Learned, names: Iterable[str], source: str) -> None:
    if set(learned.schema.token_values) != set(names):
        raise RelvoteError(
            f"{source} was trained with the token features {[*learned.schema.token_values]}. "
            "Load it with the 'features' setting that it was trained with."
        )


def check_shapes(stored: Mapping[str, Array], own: Mapping[str, Array], source: str) -> None:
    shapes = [{(name, a.shape) for name, a in each.items()} for each in (own, stored)]
    if different := shapes[0] ^ shapes[1]:
        raise RelvoteError(
            f"{source} does not fit the config's model, first at '{min(different)[0]}'. "
            "Load it with the model settings that it was trained with."
        )
