"""What a config needs to train a recogniser beside the relations, or to use the base's."""

from typing import Any

from spacy.language import Language
from thinc.api import Config

from ..pipeline.factories import FACTORY, USE_SPANS
from ..presets.blocks import Block, layer

_BASE = "${paths.base}"
_ENCODER = "encoder"
# Chosen on CoNLL04's dev set.
_JOINT = {"training.optimizer.other_rate": 2e-3, "training.dropout": 0.25}
_LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "upstream": _ENCODER,
    "pooling": {"@layers": "reduce_mean.v1"},
}


def predicted_entities(config: Config) -> dict[str, Any]:
    """The settings that make the relations learn from the recogniser's entities."""
    before = config["nlp"]["pipeline"][:-1]
    reader = {"entities": "predicted", **({} if before else {"base": _BASE})}
    return {
        "training.annotating_components": before,
        **{f"corpora.{name}.{key}": reader[key] for name in ("train", "dev") for key in reader},
    }


def own_recogniser(config: Config, base: Language, *, longest_span: int | None) -> dict[str, Any]:
    """The settings that add an `ner` or, given `longest_span` in tokens, a `spancat`."""
    name = "ner" if longest_span is None else "spancat"
    pipeline = [name, *([] if longest_span is None else [USE_SPANS]), FACTORY]
    settings: dict[str, Any] = {"corpora.dev.entities": "predicted"}
    if config["components"][FACTORY]["model"].get("vote") == "mean":
        settings |= _JOINT
    transformer = config["components"][FACTORY]["model"].get("tok2vec")
    encoder = _base_encoder(base)
    if transformer:
        pipeline.insert(0, _ENCODER)
        # A recogniser's gradient is a sum, and the committee's a mean over the batch's pairs.
        encoder = {**_LISTENER, "grad_factor": 1 / config["training"]["batcher"]["size"]}
        settings |= _share(transformer, config["training"]["optimizer"]["other_rate"])
    elif encoder is None:
        encoder = _new_encoder(has_vectors=base.vocab.vectors.size > 0)
    else:
        settings["initialize.after_init"] = {
            "@callbacks": "spacy-relvote.WarmStart.v1",
            "base": _BASE,
            "component": name,
            "then": config["initialize"]["after_init"],
        }
    if longest_span is None:
        settings["components.ner"] = _ner(encoder, use_upper=not transformer)
    else:
        settings["components.spancat"] = _spancat(encoder, longest_span)
        settings[f"components.{USE_SPANS}"] = {"factory": USE_SPANS}
    # The checkpoint is chosen on the relations, end to end.
    score = "ents_f" if longest_span is None else "spans_sc_f"
    weights = {**config["training"]["score_weights"], score: 0.0}
    return {**settings, "nlp.pipeline": pipeline, "training.score_weights": weights}


def _base_encoder(base: Language) -> Block | None:
    """The encoder of the base's `ner`, if it has one of its own."""
    ner = base.config.interpolate()["components"].get("ner", {})
    encoder = ner.get("model", {}).get("tok2vec", {})
    return encoder if "encode" in encoder else None


def _new_encoder(*, has_vectors: bool) -> Block:
    return {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "pretrained_vectors": has_vectors,
        "width": 96,
        "depth": 4,
        "embed_size": 5000,
        "window_size": 1,
        "maxout_pieces": 3,
        "subword_features": True,
    }


def _share(transformer: Block, rate: float) -> dict[str, Any]:
    """Move the committee's transformer into a component that both listen to."""
    model = {key: transformer[key] for key in ("name", "get_spans", "transformer_config")}
    model["@architectures"] = "spacy-transformers.TransformerModel.v3"
    return {
        f"components.{_ENCODER}": {"factory": "transformer", "model": model},
        "model.tok2vec": _LISTENER,
        "training.optimizer.encoder_rate": rate,
        "training.optimizer.other_rate": 1e-3,
        "training.dropout": 0.5,
    }


def _ner(encoder: Block, *, use_upper: bool) -> Block:
    model = {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "ner",
        "extra_state_tokens": False,
        "hidden_width": 64,
        "maxout_pieces": 2,
        "use_upper": use_upper,
        "tok2vec": encoder,
    }
    return {"factory": "ner", "model": model}


def _spancat(encoder: Block, longest_span: int) -> Block:
    sizes = {"@misc": "spacy.ngram_range_suggester.v1", "min_size": 1, "max_size": longest_span}
    model: Block = {"@architectures": "spacy.SpanCategorizer.v1", "tok2vec": encoder}
    model["scorer"] = layer("SpanScorer")
    return {"factory": "spancat", "suggester": sizes, "model": model}
