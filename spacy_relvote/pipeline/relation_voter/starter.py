"""The starter's weights for use behind a host: which pipes use them, and fine-tuning from them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from spacy.vocab import Vocab

from ...arrays.keys import Array, find
from ...decoding.decoder import Decoder
from ...errors import RelvoteError
from ...features.extractor import Extractor
from ...layers.committee import Committee
from ...presets.defaults import IS_DEFAULT, build_efficiency_features
from . import storage
from .storage import Learned

FOLDER = Path(__file__).parents[2] / "starter_weights"
NOTICE = (
    "relation_voter is using its starter weights (CC BY-SA 4.0), for relations of people, "
    "organisations and places. For labels of your own, see 'python -m spacy relvote --help'."
)


def suits(vocab: Vocab, model: Committee, extractor: Extractor) -> bool:
    """Whether the language is English, and the pipe's model and features are the defaults."""
    is_default = model.attrs.get(IS_DEFAULT, False)
    return is_default and vocab.lang == "en" and reads_the_same(extractor)


def reads_the_same(extractor: Extractor) -> bool:
    return extractor.settings() == build_efficiency_features().settings()


def read_files() -> dict[str, bytes]:
    return storage.read_folder(FOLDER)


def read_for_tuning(
    extractor: Extractor, settings: Mapping[str, object]
) -> tuple[Learned, dict[str, Array]]:
    """What the starter learned, and its weights, for a pipe with these features and settings."""
    if not reads_the_same(extractor):
        raise RelvoteError("To fine-tune the starter, keep the features of its preset.")
    learned, _, weights = storage.parse(read_files(), "The starter", Decoder("mean"))
    assert learned is not None
    storage.check_settings(learned, settings, "The starter")
    return learned, weights


def adapt(learned: Learned, starter: Learned) -> Learned:
    """What new data taught, with the starter's words and inventories, whose weights then fit."""
    own, old = learned.schema, starter.schema
    if "DEP" not in own.annotations:
        raise RelvoteError("The starter reads a parse. Convert the data with an English --base.")
    indicators = np.union1d(old.indicators, own.indicators)
    schema = replace(old, base=own.base, types=own.types, n_ranks=own.n_ranks)
    return replace(learned, schema=replace(schema, indicators=indicators))


def transfer(
    fresh: Mapping[str, Array], learned: Learned, weights: Mapping[str, Array], starter: Learned
) -> dict[str, Array]:
    """`fresh` with the starter's `weights` for every class, entity type and feature that it has."""
    classes = np.array([_place(links, starter.classes.links) for links in learned.classes.links])
    types = [_place(name, starter.schema.types) for name in learned.schema.types]
    features = find(learned.schema.indicators, starter.schema.indicators)
    # For each row, the starter's or -1. Row 0 of both tables is the same in every model.
    rows = {
        "tables.entity": np.array([0, *[t + (t >= 0) for t in types] * learned.schema.n_ranks]),
        "log_linear.table": np.concatenate([[0], features + (features >= 0)]),
    }
    result = {}
    for name, new in fresh.items():
        old = np.atleast_2d(weights.get(name, new[:0]))
        by_row = next((each for end, each in rows.items() if name.endswith(end)), None)
        by_class = name.endswith(("output_weight", "output_bias", "log_linear.table"))
        if by_row is not None:
            old = np.where(by_row[:, None] < 0, np.nan, old[by_row]) if old.size else old
        if by_class and old.size:
            old = np.where(classes < 0, np.nan, old[:, classes])
        if old.size != new.size or fresh.keys() != weights.keys():
            raise RelvoteError(
                f"The model differs from the starter's at '{name}'. To fine-tune it, keep the "
                "model of 'init-config --preset starter'."
            )
        old = old.reshape(new.shape)
        result[name] = np.where(np.isnan(old), new, old).astype(np.float32)
    return result


def _place(item: object, items: list) -> int:
    return items.index(item) if item in items else -1
