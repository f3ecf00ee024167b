"""The base pipeline's part in `spacy train`.

The corpora are already parsed, so the base does not run during training. It lends its vectors
and its recogniser's weights at the start.
"""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..errors import RelvoteError
from ..io.provenance import load_pipeline, pipeline_name
from ..pipeline.components import (
    components_that_set,
)
from .corpus import check_parsed_by, read_configured

Callback = Callable[[Language], None]
_CALIBRATE = "spacy-relvote.Calibrate.v1"


def build_use_base(base: str, attached: list[str] | None = None) -> Callback:
    """For `initialize.before_init`: load the base's vectors and check the corpora against it.

    A saved config lists as `attached` the components that were added after training.
    """
    return partial(_use_base, base=base, attached=attached or [])


def build_warm_start(base: str, component: str, then: Callable | None = None) -> Callback:
    """For `initialize.after_init`: give a component's encoder the weights of the base's `ner`.

    spaCy has room for one callback there, so this one calls `then`.
    """
    return partial(_warm_start, base=base, component=component, then=then)


def _use_base(nlp: Language, *, base: str, attached: list[str]) -> None:
    _detach(nlp, attached)
    _upgrade(nlp.config["training"])
    loaded = load_pipeline(base, vocab=nlp.vocab)
    # What is trained from the base keeps the credit for its data.
    nlp.meta.setdefault("sources", loaded.meta.get("sources", []))
    parses = set(components_that_set(loaded, "token.dep")) - set(loaded.disabled)
    # `initialize` goes on to read all of the training data; a fault in dev would show only later.
    for corpus, title, limit in (("train", "training", 1), ("dev", "dev", None)):
        docs = [example.reference for example in islice(read_configured(nlp, corpus), limit)]
        check_parsed_by(docs, pipeline_name(loaded), f"The {title} corpus")
        reads_parse = nlp.config["corpora"].get(corpus, {}).get("parse", True)
        if parses and reads_parse and not all(doc.has_annotation("DEP") for doc in docs):
            raise RelvoteError(
                f"The {title} corpus has no dependency parse. Make it with 'spacy relvote "
                f"convert', or run {base}'s parser on the Docs before saving them."
            )


def _detach(nlp: Language, attached: list[str]) -> None:
    """Those that are frozen or sourced are disabled just now, and stay: the user wants them."""
    for name in [name for name in attached if name in nlp.pipe_names]:
        weights = nlp.get_pipe_meta(name).default_score_weights or {}
        nlp.remove_pipe(name)
        for score in weights:
            nlp.config["training"]["score_weights"].pop(score, None)


def _upgrade(training: dict[str, Any]) -> None:
    """A config from before 0.4.0 calibrates without naming the callback.

    Its optimizer also refers to a variable, which `nlp.create_optimizer` cannot follow.
    """
    own = training["before_update"]
    if training["before_to_disk"] and (own or {}).get("@callbacks") != _CALIBRATE:
        training["before_update"] = {"@callbacks": _CALIBRATE, "then": own}
    if training["optimizer"].get("total_steps") == "${training.max_steps}":
        training["optimizer"]["total_steps"] = training["max_steps"] or None


def _warm_start(nlp: Language, *, base: str, component: str, then: Callback | None) -> None:
    source = _encoder(load_pipeline(base, vocab=nlp.vocab), "ner")
    target = _encoder(nlp, component)
    if source is None or target is None or _shapes(source) != _shapes(target):
        raise RelvoteError(
            f"The encoder of '{component}' is not like that of the 'ner' in {base}, so it cannot "
            "start from its weights. Run 'spacy relvote init-config' again for this base."
        )
    target.from_bytes(source.to_bytes())
    if then is not None:
        then(nlp)


def _encoder(nlp: Language, name: str) -> Model | None:
    pipe: Any = nlp.get_pipe(name) if name in nlp.component_names else None
    return pipe and next((node for node in pipe.model.walk() if node.has_ref("encode")), None)


def _shapes(model: Model) -> list[object]:
    return [node.get_param(name).shape for node in model.walk() for name in node.param_names]
