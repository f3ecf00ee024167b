"""Saving each checkpoint as a pipeline that works on raw text."""

from collections.abc import Callable

from spacy.language import Language
from spacy.util import CONFIG_SECTION_ORDER, load_model_from_config
from thinc.api import Config

from ..errors import RelvoteError
from ..evaluation.entities import score_entities
from ..features.token_features import reads_base_names
from ..io.provenance import load_pipeline
from ..pairs.tokens import SENTENCES
from ..pipeline.components import (
    add_sentences,
    components_that_set,
    entity_components,
    get_relation_pipe,
    guard_entities,
    relation_pipes,
    remove_unused,
)
from ..pipeline.factories import MERGER, SENTENCIZER, TAGGER
from ..pipeline.names import NAME_TAGGER, add_name_tagger
from ..text.clean_doc import find_clean_text
from .corpus import read_configured
from .evaluation import predict_golds, reads_strings
from .schedule import unfit_schedule


def build_attach_base(base: str) -> Callable[[Language], Language]:
    """For `training.before_to_disk`: save a pipeline that works on raw text."""
    return _AttachBase(base)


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
        _rescore(nlp, self._full)
        return self._full

    def _assemble(self, nlp: Language) -> Language:
        return _copy_without_vectors(nlp) if _stands_alone(nlp) else self._attach(nlp)

    def _attach(self, nlp: Language) -> Language:
        full = load_pipeline(self._base, vocab=nlp.vocab)
        voter, config = get_relation_pipe(nlp), nlp.config.interpolate()
        remove_unused(full, lemmas="LEMMA" in voter.learned.schema.annotations)

        recognisers = entity_components(full)
        found = {label for name in recognisers for label in full.pipe_labels.get(name, [])}
        label_map = config["components"][voter.name]["label_map"]
        trained = set(voter.learned.schema.types)
        fits = trained <= {label_map.get(label, label) for label in found}
        if not fits or voter.generator.spans_key is not None or entity_components(nlp):
            for name in recognisers:
                full.remove_pipe(name)
        else:
            label_map.update(dict.fromkeys(sorted(found - voter.types - set(label_map))))
            guard_entities(full)

        golds = (example.reference for example in read_configured(nlp, "train"))
        has_sentences = any(doc.has_annotation("SENT_START") for doc in golds)
        if has_sentences and not components_that_set(nlp, "token.is_sent_start"):
            add_sentences(full)
        tagged = any(map(reads_base_names, voter.extractor.token_features.values()))
        if tagged and NAME_TAGGER not in full.component_names:
            add_name_tagger(full, self._base)

        of_base = full.config.interpolate()["components"]
        for name in nlp.component_names:
            settings = dict(config["components"][name])
            if name not in of_base:
                full.add_pipe(settings.pop("factory"), name, config=settings)
            elif settings != of_base[name] and settings.get("model") != of_base[name].get("model"):
                raise RelvoteError(f"{self._base} has a component '{name}' too. Rename yours.")
        return _complete(nlp, full)


def _stands_alone(nlp: Language) -> bool:
    """Whether the pipeline reads raw text with nothing of the base, not even its vectors."""
    schemas = [pipe.learned.schema for pipe in relation_pipes(nlp)]
    models = (getattr(component, "model", None) for _, component in nlp.components)
    layers = {node.name for model in models if model for node in model.walk()}
    return (
        {TAGGER, SENTENCIZER} <= {*nlp.pipe_factories.values()}
        and not any(schema.vectors or {*schema.annotations} - {SENTENCES} for schema in schemas)
        and "static_vectors" not in layers
    )


def _copy_without_vectors(nlp: Language) -> Language:
    full = load_model_from_config(nlp.config.copy(), meta={"sources": nlp.meta.get("sources", [])})
    full.tokenizer.from_bytes(nlp.tokenizer.to_bytes(exclude=["vocab"]), exclude=["vocab"])  # type: ignore[union-attr]
    return _complete(nlp, full)


def _complete(nlp: Language, full: Language) -> Language:
    guard_entities(full)
    generator = get_relation_pipe(nlp).generator
    if generator.facts and MERGER not in full.pipe_factories.values():
        full.add_pipe(MERGER, config={"spans_key": generator.spans_key})
    full.config = _saved_config(nlp, full)
    return full


def _saved_config(nlp: Language, full: Language) -> Config:
    """The full pipeline, with the other sections as training began, so that it can train again."""
    own, resolved = nlp.config.copy(), full.config.interpolate()
    saved = Config(
        own | {key: resolved[key] for key in ("nlp", "components")},
        is_interpolated=False,
        section_order=CONFIG_SECTION_ORDER,
    )
    unfit_schedule(saved["training"], nlp.meta)
    attached = [name for name in full.component_names if name not in nlp.component_names]
    if (saved["initialize"]["before_init"] or {}).get("@callbacks") == "spacy-relvote.UseBase.v1":
        saved["initialize"]["before_init"]["attached"] = attached
    # The attached components' scores must not take a share of the weight.
    weights = saved["training"]["score_weights"]
    saved["training"]["score_weights"] = (
        dict.fromkeys(resolved["training"]["score_weights"]) | weights
    )
    return saved


def _rescore(nlp: Language, full: Language) -> None:
    """In training, a recogniser reads each dev Doc whole. In use, it reads the clean blocks."""
    golds = [example.reference for example in read_configured(nlp, "dev")]
    if entity_components(nlp) and reads_strings(full) and any(map(find_clean_text, golds)):
        run = predict_golds(full, golds, gold_entities=False)
        scores, performance = run.score(run.pipe.voters), full.meta.get("performance", {})
        scores |= score_entities(run.examples, spans_key=run.pipe.generator.spans_key)
        performance.update({key: scores[key] for key in scores.keys() & performance.keys()})
