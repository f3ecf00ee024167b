"""Putting trained weights into the package, at half precision."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import spacy

from spacy_relvote.decoding.decoder import Decoder
from spacy_relvote.io.outputs import write_files
from spacy_relvote.io.provenance import STARTER_FOLDER
from spacy_relvote.pipeline.relation_voter import starter, storage

from .corpus import HOST_TYPES
from .facts import LABELS

# Chosen on dev.
_THRESHOLD, _HOST_THRESHOLD, _CASCADE_THRESHOLD = 0.3, 0.5, 0.15
# These need more for a precision of 65.
_STRICTER = {"supplies": 0.45, "makes": 0.35}
_N_FEATURES = 6000
_META = {
    "name": "relvote_starter",
    "description": "Entities, relations and facts in English news",
    "license": "CC BY-SA 4.0",
}


def export_pipeline(model: Path, folder: Path = STARTER_FOLDER) -> None:
    """Export the pipeline that `spacy_relvote.load()` returns."""
    nlp = spacy.load(model)
    nlp.add_pipe("fact_merger")
    nlp.meta.update(_META, performance={})
    nlp.config["paths"].update(train=None, dev=None)
    for name in ("encoder", "entity_tagger"):
        nlp.get_pipe(name).model.shims[0].module.half()
    shutil.rmtree(folder, ignore_errors=True)
    nlp.to_disk(folder)
    _export_voter(model, folder / "relation_voter", LABELS, _THRESHOLD)


def export_for_hosts(model: Path, folder: Path = starter.FOLDER) -> None:
    """Export the weights that `add_pipe("relation_voter")` uses."""
    _export_voter(model, folder, HOST_TYPES, _HOST_THRESHOLD)


def _export_voter(model: Path, folder: Path, types: Mapping[str, tuple], threshold: float) -> None:
    files = storage.read_folder(model / "relation_voter")
    learned, decoder, weights = storage.parse(files, str(model), Decoder("mean"))
    assert learned is not None
    allowed = {label: frozenset(product(*types[label])) for label in learned.classes.labels}
    possible = {tuple(sorted(pair)) for pairs in allowed.values() for pair in pairs}
    unrelated = {*combinations_with_replacement(learned.schema.types, 2)} - possible
    scope = learned.scope._replace(unrelated=learned.scope.unrelated | unrelated, verbatim=False)
    decoder = replace(
        decoder,
        thresholds={label: max(threshold, _STRICTER.get(label, 0)) for label in allowed},
        cascade_threshold=_CASCADE_THRESHOLD,
        argument_types=allowed,
        confused_types={},
    )
    learned, weights = _prune_features(learned, weights)
    weights = {name: each.astype(np.float16) for name, each in weights.items()}
    extra = {name: files[name] for name in files.keys() & {storage.TOK2VEC_FILE}}
    files = storage.dump(replace(learned, scope=scope), decoder, weights, extra)
    write_files({folder / name: content for name, content in files.items()})


def _prune_features(
    learned: storage.Learned, weights: dict[str, np.ndarray]
) -> tuple[storage.Learned, dict[str, np.ndarray]]:
    """Keep the log-linear features that most favour one class. A table's row 0 is its bias."""
    tables = {name: each for name, each in weights.items() if name.endswith("log_linear.table")}
    strengths = np.ptp(sum(tables.values())[1:], axis=1)
    kept = np.sort(np.argsort(-strengths)[:_N_FEATURES])
    schema = replace(learned.schema, indicators=learned.schema.indicators[kept])
    pruned = {name: each[np.append(0, kept + 1)] for name, each in tables.items()}
    return replace(learned, schema=schema), weights | pruned
