"""The base pipeline's part in `spacy train`.

The corpora are already parsed, so the base does not run during training. One callback lends
its vectors at the start, and another puts its components into each saved pipeline.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from spacy.language import Language
from spacy.training import Example
from spacy.util import resolve_dot_names

from ..calibration import Calibration
from ..errors import RelvoteError
from ..features.token_features import reads_base_names
from ..provenance import get_stamp, load_pipeline, pipeline_name
from .confidence import fit_calibration
from .corpus import get_voter, predict_parsed
from .factories import FACTORY, LOCK_ENTITIES, UNLOCK_ENTITIES
from .names import NAME_TAGGER, add_name_tagger

# What a component may set for the features to do without it.
_UNUSED_OUTPUT = {"token.lemma", "doc.cats"}


def build_use_base(base: str) -> Callable[[Language], None]:
    """For `initialize.before_init`: load the base's vectors and check the corpora against it."""
    return partial(_use_base, base=base)


def build_attach_base(base: str) -> Callable[[Language], Language]:
    """For `training.before_to_disk`: save a pipeline that works on raw text."""
    return _AttachBase(base)


def check_parsed_by(examples: Iterable[Example], base: str, corpus: str) -> None:
    """Require that `convert`, if it made the corpus, used the base named."""
    for example in examples:
        if (parser := get_stamp(example.reference).get("base", base)) != base:
            raise RelvoteError(
                f"{corpus} was converted with {parser}, and the pipeline's base is {base}. "
                "Use one --base for both."
            )


def remove_unused(nlp: Language) -> None:
    """Remove from a base the components that are switched off or that no feature reads."""
    for name in list(nlp.component_names):
        meta = nlp.get_pipe_meta(name)
        unused = meta.assigns and set(meta.assigns) <= _UNUSED_OUTPUT
        if unused or name in nlp.disabled or meta.factory == FACTORY:
            nlp.remove_pipe(name)


def entity_components(nlp: Language) -> list[str]:
    """The components that set `doc.ents`, and those that guard them."""
    return [
        name
        for name in nlp.component_names
        if name in (LOCK_ENTITIES, UNLOCK_ENTITIES)
        or (name != NAME_TAGGER and "doc.ents" in nlp.get_pipe_meta(name).assigns)
    ]


def _use_base(nlp: Language, *, base: str) -> None:
    loaded = load_pipeline(base, vocab=nlp.vocab)
    parses = any("token.dep" in loaded.get_pipe_meta(name).assigns for name in loaded.pipe_names)
    config = nlp.config.interpolate()
    names = [config["training"]["train_corpus"], config["training"]["dev_corpus"]]
    train, dev = resolve_dot_names(config, names)
    # `initialize` goes on to read all of the training data; a fault in dev would show only later.
    for title, examples in (("training", list(islice(train(nlp), 1))), ("dev", list(dev(nlp)))):
        check_parsed_by(examples, pipeline_name(loaded), f"The {title} corpus")
        if parses and not all(example.reference.has_annotation("DEP") for example in examples):
            raise RelvoteError(
                f"The {title} corpus has no dependency parse. Make it with 'spacy relvote "
                f"convert', or run {base}'s parser on the Docs before saving them."
            )


def _calibrate(nlp: Language) -> Calibration:
    config = nlp.config.interpolate()
    (dev,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
    examples = list(dev(nlp))
    batches = predict_parsed(nlp, (example.predicted for example in examples))
    return fit_calibration(batches, examples, get_voter(nlp).finder.label_map)


class _AttachBase:
    """Builds the full pipeline once. At each checkpoint it gets the weights, calibrated on dev."""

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
        get_voter(self._full).set_calibration(_calibrate(nlp))
        # The base's components are saved too, so the credit for their data stays.
        self._full.meta = {**nlp.meta, "sources": self._full.meta.get("sources", [])}
        return self._full

    def _assemble(self, nlp: Language) -> Language:
        full = load_pipeline(self._base, vocab=nlp.vocab)
        remove_unused(full)
        voter = get_voter(nlp)
        config = nlp.config.interpolate()

        recognisers = entity_components(full)
        found = {label for name in recognisers for label in full.pipe_labels.get(name, [])}
        label_map = config["components"][voter.name]["label_map"]
        trained = set(voter.learned.schema.types)
        fits = trained <= {label_map.get(label, label) for label in found}
        if not fits or voter.finder.spans_key is not None or entity_components(nlp):
            for name in recognisers:
                full.remove_pipe(name)
        else:
            label_map.update(dict.fromkeys(sorted(found - trained - set(label_map))))
            if LOCK_ENTITIES not in recognisers:
                full.add_pipe(LOCK_ENTITIES, before=recognisers[0])
                full.add_pipe(UNLOCK_ENTITIES, after=recognisers[-1])

        tagged = any(map(reads_base_names, voter.extractor.token_features.values()))
        if tagged and NAME_TAGGER not in full.component_names:
            add_name_tagger(full, self._base)

        frozen = list(full.component_names)
        for name in nlp.component_names:
            if name in frozen:
                raise RelvoteError(f"{self._base} has a component '{name}' too. Rename yours.")
            settings = dict(config["components"][name])
            full.add_pipe(settings.pop("factory"), name, config=settings)
        # The saved config describes this training run, and not the base's.
        saved = full.config.interpolate()
        saved.update({key: config[key] for key in config if key not in ("nlp", "components")})
        saved["training"]["frozen_components"] = frozen
        full.config = saved
        return full
