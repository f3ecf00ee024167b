"""The base pipeline's part in `spacy train`.

The corpora are already parsed, so the base does not run during training. Callbacks lend its
vectors and its recogniser's weights at the start, and put its components into each saved pipeline.
"""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..errors import RelvoteError
from ..features.token_features import reads_base_names
from ..io.provenance import load_pipeline, pipeline_name
from ..pipeline.components import (
    add_sentences,
    components_that_set,
    entity_components,
    get_relation_pipe,
    guard_entities,
    remove_unused,
)
from ..pipeline.factories import USE_SPANS
from ..pipeline.names import NAME_TAGGER, add_name_tagger
from .corpus import check_parsed_by, read_configured

Callback = Callable[[Language], None]
_CALIBRATE = "spacy-relvote.Calibrate.v1"


def build_use_base(base: str) -> Callback:
    """For `initialize.before_init`: load the base's vectors and check the corpora against it."""
    return partial(_use_base, base=base)


def build_warm_start(base: str, component: str, then: Callable | None = None) -> Callback:
    """For `initialize.after_init`: give a component's encoder the weights of the base's `ner`.

    spaCy has room for one callback there, so this one calls `then`.
    """
    return partial(_warm_start, base=base, component=component, then=then)


def build_attach_base(base: str) -> Callable[[Language], Language]:
    """For `training.before_to_disk`: save a pipeline that works on raw text."""
    return _AttachBase(base)


def _use_base(nlp: Language, *, base: str) -> None:
    _add_calibration(nlp.config["training"])
    loaded = load_pipeline(base, vocab=nlp.vocab)
    parses = set(components_that_set(loaded, "token.dep")) - set(loaded.disabled)
    # `initialize` goes on to read all of the training data; a fault in dev would show only later.
    for corpus, title, limit in (("train", "training", 1), ("dev", "dev", None)):
        docs = [example.reference for example in islice(read_configured(nlp, corpus), limit)]
        check_parsed_by(docs, pipeline_name(loaded), f"The {title} corpus")
        if parses and not all(doc.has_annotation("DEP") for doc in docs):
            raise RelvoteError(
                f"The {title} corpus has no dependency parse. Make it with 'spacy relvote "
                f"convert', or run {base}'s parser on the Docs before saving them."
            )


def _add_calibration(training: dict[str, Any]) -> None:
    """A config from before 0.4.0 calibrates without naming the callback."""
    own = training["before_update"]
    if training["before_to_disk"] and (own or {}).get("@callbacks") != _CALIBRATE:
        training["before_update"] = {"@callbacks": _CALIBRATE, "then": own}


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


class _AttachBase:
    """Builds the full pipeline once. At each checkpoint it gets the weights."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._full: Language | None = None

    def __call__(self, nlp: Language) -> Language:
        if self._full is None:
            self._full = self._assemble(nlp)
        for name, component in nlp.components:
            if hasattr(component, "to_bytes"):
                weights = component.to_bytes(exclude=["vocab"])
                self._full.get_pipe(name).from_bytes(weights, exclude=["vocab"])  # type: ignore[attr-defined]
        # The base's components are saved too, so the credit for their data stays.
        self._full.meta = {**nlp.meta, "sources": self._full.meta.get("sources", [])}
        return self._full

    def _assemble(self, nlp: Language) -> Language:
        full = load_pipeline(self._base, vocab=nlp.vocab)
        remove_unused(full)
        voter, config = get_relation_pipe(nlp), nlp.config.interpolate()

        recognisers = entity_components(full)
        found = {label for name in recognisers for label in full.pipe_labels.get(name, [])}
        label_map = config["components"][voter.name]["label_map"]
        trained = set(voter.learned.schema.types)
        fits = trained <= {label_map.get(label, label) for label in found}
        if not fits or voter.generator.spans_key is not None or entity_components(nlp):
            for name in recognisers:
                full.remove_pipe(name)
        else:
            label_map.update(dict.fromkeys(sorted(found - trained - set(label_map))))
            guard_entities(full)

        golds = (example.reference for example in read_configured(nlp, "train"))
        has_sentences = any(doc.has_annotation("SENT_START") for doc in golds)
        if has_sentences and not components_that_set(nlp, "token.is_sent_start"):
            add_sentences(full)
        tagged = any(map(reads_base_names, voter.extractor.token_features.values()))
        if tagged and NAME_TAGGER not in full.component_names:
            add_name_tagger(full, self._base)

        for name in nlp.component_names:
            if name in full.component_names:
                raise RelvoteError(f"{self._base} has a component '{name}' too. Rename yours.")
            settings = dict(config["components"][name])
            full.add_pipe(settings.pop("factory"), name, config=settings)
        if USE_SPANS not in full.component_names:
            guard_entities(full)
        # The saved config describes this training run, and not the base's.
        saved = full.config.interpolate()
        saved.update({key: config[key] for key in config if key not in ("nlp", "components")})
        frozen = [name for name in full.component_names if name not in nlp.component_names]
        saved["training"]["frozen_components"] = frozen
        full.config = saved
        return full
