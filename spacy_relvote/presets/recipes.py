"""The presets that keep the paper's idea, voters that err differently, and change the rest."""

from typing import Any

from .blocks import Block, layer, misc

_TEMPLATES = [
    *("HM1", "HM2", "HM1+HM2", "ET1+ET2", "ET1+ET2+NMB", "NWB"),
    *("WBFL", "WBF", "WBL", "WBO", "BIGRAM", "ET1+ET2+SEQWB", "BM1F", "AM2F"),
    *("ET1+DW1", "ET2+DW2", "ET1+ET2+RELPATH", "ET1+ET2+INWORDPATH", "ET1+ET2+TOP"),
]
_TOKEN_FEATURES = {
    "pos": misc("Attribute", attribute="POS"),
    "types": misc("ArgumentTypes"),
}
_COLUMNS = ["offset1", "offset2", "entity", "step", "pos", "types"]


def _network(kind: str, **settings: object) -> Block:
    shared = {"table_width": 24, "max_norm": 0.0, "columns": _COLUMNS}
    return layer(kind, **{**shared, "pooling": ["max", "head", "words"], **settings})


def _voter(network: Block, *, hybrid: bool = True, words: Block | None = None) -> Block:
    vectors = layer("Words", width=64, tune=False, dropout=0.3, word_dropout=0.05)
    log_linear = layer("LogLinear", dropout=0.5) if hybrid else None
    return layer("Voter", words=words or vectors, networks={"net": network}, log_linear=log_linear)


def _recipe(
    voters: dict[str, Block],
    *,
    epochs: float,
    batch: int = 50,
    tok2vec: Block | None = None,
    **rates: float,
) -> dict[str, Any]:
    return {
        "model": layer(
            "Committee", voters=voters, tok2vec=tok2vec, label_smoothing=0.05, vote="mean"
        ),
        "features": misc("Features", templates=_TEMPLATES, token_features=_TOKEN_FEATURES),
        "training.max_epochs": 0,
        "training.batcher.size": batch,
        "training.optimizer": {
            "@optimizers": "spacy-relvote.AdamW.v1",
            "total_steps": "${training.max_steps}",
            **rates,
        },
        "initialize.after_init.epochs": epochs,
        "initialize.after_init.evaluations": 5,
    }


_EFFICIENCY = _recipe(
    {
        "cnn": _voter(_network("CNN", input="path", window_widths=[1, 3], n_filters=48)),
        "gru": _voter(_network("GRU", margin=3, hidden_width=64)),
    },
    epochs=24.0,
    row_rate=3e-3,
)

_ENCODER = {
    "@architectures": "spacy-transformers.Tok2VecTransformer.v3",
    "name": "FacebookAI/roberta-base",
    "get_spans": {
        "@span_getters": "spacy-transformers.strided_spans.v1",
        "window": 128,
        "stride": 96,
    },
    "tokenizer_config": {"use_fast": True},
    "pooling": {"@layers": "reduce_mean.v1"},
}
_ENCODED = layer("Encoded")
_TRANSFORMER = _recipe(
    {
        "cnn": _voter(
            _network("CNN", input="path", window_widths=[1, 3], n_filters=64), words=_ENCODED
        ),
        "gru": _voter(_network("GRU", margin=5, hidden_width=96), words=_ENCODED),
    },
    epochs=8.0,
    batch=32,
    tok2vec=_ENCODER,
    learn_rate=1e-3,
    row_rate=3e-3,
    other_rate=4e-5,
)

RECIPES = {"efficiency": _EFFICIENCY, "transformer": _TRANSFORMER}
