"""The presets that keep the paper's idea, voters that err differently, and change the rest."""

from typing import Any

from .blocks import Block, layer, misc

TEMPLATES = [
    *("HM1", "HM2", "HM1+HM2", "ET1+ET2", "ET1+ET2+NMB", "NWB"),
    *("WBFL", "WBF", "WBL", "WBO", "BIGRAM", "ET1+ET2+SEQWB", "BM1F", "AM2F"),
    *("ET1+DW1", "ET2+DW2", "ET1+ET2+RELPATH", "ET1+ET2+INWORDPATH", "ET1+ET2+TOP"),
    # These fire only where spans nest or a pair crosses sentences.
    *("ET1+OV1", "ET2+OV2", "ET1+ET2+OV12", "ET1+ET2+NSB"),
]
_TAGS = {"pos": misc("Attribute", attribute="POS"), "types": misc("ArgumentTypes")}
TOKEN_FEATURES = {**_TAGS, "wordnet": misc("WordNet")}

_PLACES = ["offset1", "offset2", "entity", "step"]
_COLUMNS = [*_PLACES, "token_features"]
_VECTORS = layer("Words", width=64, vector_scale=0.3, tune=False, dropout=0.3, word_dropout=0.15)


def network(kind: str, **settings: object) -> Block:
    shared = {"table_width": 24, "max_norm": 0.0, "init_range": 0.03, "columns": _COLUMNS}
    return layer(kind, **{**shared, "pooling": ["max", "head"], **settings})


def voter(network: Block, *, words: Block = _VECTORS, hybrid: bool = True) -> Block:
    log_linear = layer("LogLinear", dropout=0.5) if hybrid else None
    return layer("Voter", words=words, networks={"net": network}, log_linear=log_linear)


def committee(voters: dict[str, Block], **settings: object) -> Block:
    shared = {"label_smoothing": 0.05, "vote": "mean", "min_unrelated": 100}
    return layer("Committee", voters=voters, **shared, **settings)


def adamw(**settings: float) -> Block:
    return {"@optimizers": "spacy-relvote.AdamW.v1", "total_steps": None, **settings}


_PATH_CNN: Block = {"input": "path", "window_widths": [1, 3]}

_WORD_CNN = voter(network("CNN", **_PATH_CNN, n_filters=48))
_WORD_GRU = voter(network("GRU", margin=8, hidden_width=64))

# The starter's weights are for this committee.
STARTER_COMMITTEE = committee({"cnn": _WORD_CNN, "gru": _WORD_GRU}, cascade=True)

EFFICIENCY: dict[str, Any] = {
    "model": committee(
        {
            "cnn": voter(
                network(
                    "CNN", **_PATH_CNN, n_filters=48, columns=["entity", "step", "token_features"]
                )
            ),
            "lstm": voter(layer("LSTM")),
        },
        cascade=True,
    ),
    "features": misc("Features", templates=TEMPLATES, token_features=TOKEN_FEATURES),
    "batch_tokens": 65536,
    "training.max_epochs": 0,
    "training.optimizer": adamw(learn_rate=5e-3, row_rate=3e-3, weight_decay=0.1),
    "initialize.after_init.epochs": 12.0,
    "initialize.after_init.falloff": 0.1,
    "initialize.after_init.evaluations": 4,
}

# Voters on the same inputs make the same mistakes, so each of these reads something else.
_ACCURACY = {
    **EFFICIENCY,
    "model": committee(
        {
            "gru": voter(network("GRU", hidden_width=112)),
            "path_cnn": voter(network("CNN", **_PATH_CNN, n_filters=64)),
            "path_gru": voter(
                network("GRU", input="path", hidden_width=96, columns=[*_PLACES, *_TAGS])
            ),
            "plain_gru": voter(network("GRU", margin=12, hidden_width=64), hybrid=False),
            "stack": voter(
                layer(
                    "Stack",
                    lower=network("CNN", margin=12, window_widths=[3], n_filters=64),
                    upper=network("GRU", hidden_width=64),
                )
            ),
        }
    ),
    "batch_tokens": 8192,
}

TRANSFORMERS = {
    "transformer": "FacebookAI/roberta-base",
    "transformer-small": "sentence-transformers/all-MiniLM-L6-v2",
}
_ENCODED = layer("Encoded")
_WITH_WORDS = ["max", "head", "words"]
_TRANSFORMER = {
    **EFFICIENCY,
    "model": committee(
        {
            "cnn": voter(
                network("CNN", **_PATH_CNN, n_filters=64, pooling=_WITH_WORDS), words=_ENCODED
            ),
            "gru": voter(
                network("GRU", margin=5, hidden_width=96, pooling=_WITH_WORDS), words=_ENCODED
            ),
            "word_cnn": _WORD_CNN,
            "word_gru": _WORD_GRU,
        },
        tok2vec=layer("Transformer", name=TRANSFORMERS["transformer"], context=128),
    ),
    "features": misc("Features", templates=TEMPLATES, token_features=_TAGS),
    "batch_tokens": 16384,
    "training.batcher.size": 32,
    "training.optimizer": adamw(learn_rate=3e-3, row_rate=3e-3, other_rate=4e-5, weight_decay=0.05),
    "initialize.after_init.epochs": 8.0,
    "initialize.after_init.falloff": 0.5,
    "initialize.after_init.evaluations": 5,
}

_TRANSFORMER_SMALL = {
    **_TRANSFORMER,
    "model.tok2vec.name": TRANSFORMERS["transformer-small"],
    "training.optimizer.other_rate": 1.5e-4,
    "initialize.after_init.falloff": 0.15,
}

_STARTER = {
    **EFFICIENCY,
    "model": STARTER_COMMITTEE,
    "initialize.components.relation_voter.from_starter": True,
}

RECIPES = {
    "efficiency": EFFICIENCY,
    "accuracy": _ACCURACY,
    "transformer": _TRANSFORMER,
    "transformer-small": _TRANSFORMER_SMALL,
    "starter": _STARTER,
}
