"""What `--with-ner` changes in a preset: one encoder under an entity tagger and the committee."""

from typing import Any

from thinc.api import Config

from .blocks import Block, layer, misc
from .recipes import TRANSFORMERS, adamw, committee, network, voter

ENCODER = "encoder"

_TEMPLATES = [
    *("HM1", "HM2", "HM1+HM2", "ET1+ET2", "ET1+ET2+NMB", "NWB"),
    *("WBFL", "WBF", "WBL", "WBO", "BIGRAM", "ET1+ET2+SEQWB", "BM1F", "AM2F"),
    *("ET1+OV1", "ET2+OV2", "ET1+ET2+OV12", "ET1+ET2+NSB"),
]
_LISTENER = layer("Listener", upstream=ENCODER)
_LSTM = layer("SentenceLSTM")
_STATES = layer("Encoded", dropout=0.3)
_CNN = voter(layer("Pooled", n_filters=48), words=_STATES)
_POOLED = voter(layer("Pooled"), words=_STATES)
# It reads the words out of context, which follow the LSTM's states, and so errs differently.
_WORD_LSTM = voter(layer("LSTM"), words={**_STATES, "start": 256})
_STATE_GRU = voter(network("GRU", margin=4, hidden_width=64), words=_STATES)


def _with_tagger(encoder: Block) -> dict[str, Any]:
    return {
        f"components.{ENCODER}": {"factory": "tok2vec", "model": encoder},
        "components.entity_tagger": {
            "factory": "entity_tagger",
            "model": layer("Tagger", tok2vec=_LISTENER),
        },
        "corpora.dev.entities": "predicted",
        "nlp.pipeline": [ENCODER, "entity_tagger", "relation_voter"],
    }


def _without_parser(
    encoder: Block,
    voters: dict[str, Block],
    optimizer: Block,
    *,
    epochs: float,
    batch_size: int = 50,
) -> dict[str, Any]:
    return {
        **_with_tagger(encoder),
        "components.sentencizer": {"factory": "relvote_sentencizer"},
        "nlp.pipeline": ["sentencizer", ENCODER, "entity_tagger", "relation_voter"],
        "nlp.batch_size": 256,
        "corpora.train.parse": False,
        "corpora.dev.parse": False,
        "model": committee(voters, tok2vec=_LISTENER, cascade=encoder is _LSTM),
        "features": misc(
            "Features",
            templates=_TEMPLATES,
            # A sentence is read once only if it is the context of all its pairs.
            margin=50 if "lstm" in voters else 12,
            token_features={"types": misc("ArgumentTypes")},
        ),
        "training.dropout": 0.3,
        "training.optimizer": optimizer,
        "initialize.after_init.epochs": epochs,
        "initialize.after_init.falloff": 0.35,
        "initialize.after_init.evaluations": 3,
        "training.batcher.size": batch_size,
    }


_LSTM_RATES = adamw(learn_rate=3e-3, row_rate=3e-3, other_rate=2.5e-3, weight_decay=0.05)

RAW_TEXT_RECIPES = {
    "efficiency": _without_parser(
        _LSTM, {"cnn": _CNN, "lstm": _WORD_LSTM}, _LSTM_RATES, epochs=16.0
    ),
    "accuracy": _without_parser(
        {**_LSTM, "depth": 2},
        {"cnn": _CNN, "lstm": _WORD_LSTM, "state_gru": _STATE_GRU},
        _LSTM_RATES,
        epochs=24.0,
    ),
    **{
        name: _without_parser(
            layer("Transformer", name=TRANSFORMERS[name]),
            {"cnn": _CNN, "gru": _STATE_GRU, "pooled": _POOLED},
            adamw(learn_rate=1e-3, row_rate=3e-3, encoder_rate=rate),
            epochs=epochs,
            batch_size=40,
        )
        for name, rate, epochs in (("transformer", 5e-5, 10.0), ("transformer-small", 2e-4, 14.0))
    },
}


def with_entity_tagger(config: Config, preset: str) -> dict[str, Any]:
    """The settings to override. The other presets keep their committee, and with it the parser."""
    # The checkpoint is chosen on the relations, end to end.
    weights = {**config["training"]["score_weights"], "ents_f": 0.0}
    return {**RAW_TEXT_RECIPES.get(preset, _with_tagger(_LSTM)), "training.score_weights": weights}
