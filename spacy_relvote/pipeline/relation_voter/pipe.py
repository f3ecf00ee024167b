"""The `relation_voter` component."""

import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.util import logger
from thinc.api import Optimizer, set_dropout_rate

from ...annotation.arguments import has_arguments
from ...annotation.relations import (
    Relation,
    is_annotated,
    register_attribute,
    replace_relations,
)
from ...arrays.keys import Array
from ...decoding.decoder import Decoder, Threshold, check_threshold
from ...decoding.predictions import Predictions
from ...errors import RelvoteError, check_range
from ...evaluation.matching import Matcher
from ...evaluation.scorer import make_matcher
from ...features.extractor import Extractor
from ...layers.committee import PREDICT_DOCS, Committee, get_tok2vec
from ...layers.encoding import encoder_width
from ...layers.weights import get_weights, model_settings, set_weights
from ...pairs.candidates import Candidates
from ...pairs.classes import Classes
from ...pairs.generator import CandidateGenerator, describe_unknown_types
from ...pairs.gold import Annotation
from ...pairs.targets import make_targets
from ...presets.defaults import build_efficiency_committee, build_efficiency_features
from ...presets.facts import weigh_scores
from ...text.clean_doc import CleanDoc
from ..batched import BatchedPipe
from . import starter, storage
from .explanation import Explanation, explain
from .host import Host
from .initialization import is_placeholder, learn
from .runner import CommitteeRunner
from .storage import Learned
from .training_pairs import TrainingPairs, TrainingPairsCache, check_example, make_training_pairs

_LOADING = threading.Lock()


class RelationVoter(BatchedPipe):
    """Has a committee vote on each candidate pair of entities, and writes `doc._.relations`."""

    def __init__(
        self,
        nlp: Language,
        model: Committee,
        name: str,
        *,
        generator: CandidateGenerator,
        extractor: Extractor,
        voters: Sequence[str] | None,
        threshold: Threshold,
        batch_tokens: int,
        attribute: str,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        super().__init__(nlp.vocab, model, name)
        self.attribute = attribute
        self._claim_attribute()
        self.host = Host(nlp, self)
        model.attrs[PREDICT_DOCS] = self.predict
        # The starter as it was, for those of its labels that fine-tuning did not teach.
        self.kept: RelationVoter | None = None
        self.select_voters(model.ref_names if voters is None else voters)
        check_range("batch_tokens", batch_tokens, 1)
        self.generator = self.configured_generator = generator
        self.extractor = extractor
        self.batch_tokens = batch_tokens
        self.scorer = scorer
        self.decoder = Decoder(model.attrs["vote"])
        self.after_next_update: Callable[[], None] | None = None
        self._learned: Learned | None = None
        self._cache = TrainingPairsCache()
        self._reported_types: set[str] = set()
        # The starter's weights are read at first need, since most pipes are then trained or loaded.
        self._awaits_starter = self._owes_notice = starter.suits(nlp.vocab, model, extractor)
        self.set_threshold(threshold)

    @property
    def learned(self) -> Learned:
        if (learned := self._find_learned()) is None:
            raise RelvoteError(
                f"The pipe '{self.name}' is not trained. Train one with 'spacy train' (start "
                "with 'spacy relvote init-config'), then load it with spacy.load(FOLDER) or "
                "nlp.add_pipe('relation_voter', source=spacy.load(FOLDER)). For the starter "
                "weights, add it to an English pipeline with no 'model' and no 'features' setting."
            )
        return learned

    @property
    def labels(self) -> tuple[str, ...]:
        return self._labels() if self._find_learned() else ()

    @property
    def types(self) -> set[str]:
        """The entity types that it can relate."""
        return {*self.learned.schema.types, *(self.kept.types if self.kept else ())}

    @property
    def label_data(self) -> list[list[list[Any]]] | None:
        """The classes, in the form that `initialize` takes as `labels`."""
        return self.learned.classes.to_data() if self._find_learned() else None

    def add_label(self, label: str) -> int:
        if label not in self.labels:
            raise RelvoteError(
                f"relation_voter takes its labels from the training data. To add {label!r}, call "
                "initialize() with examples of all the labels. To add it to the starter's, give "
                "examples of it alone and from_starter=True."
            )
        return 0

    def select_voters(self, names: Sequence[str]) -> None:
        """Let only these members of the committee vote. Training always updates all of them."""
        if not names or not set(names) <= set(self.model.ref_names):
            raise RelvoteError(
                f"The setting 'voters' is {list(names)}. List one or more of the committee's: "
                f"{', '.join(self.model.ref_names)}."
            )
        self.voters = tuple(dict.fromkeys(names))
        if self.kept is not None:
            self.kept.select_voters(names)

    def set_threshold(self, threshold: Threshold) -> None:
        """The least score of a relation, for all labels or by label. None is the model's rule."""
        check_threshold(threshold, self._labels() if self._learned else None)
        for pipe in filter(None, (self, self.kept)):
            pipe.decoder = replace(pipe.decoder, threshold=threshold)

    def make_matcher(self, examples: Iterable[Example]) -> Matcher:
        """What compares this pipe's relations with the examples' gold ones."""
        references = [example.reference for example in examples]
        return make_matcher(references, **self._scoring_options())

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        callback, self.after_next_update = self.after_next_update, None
        if callback is not None:
            callback()

    def predict(self, docs: Iterable[Doc], *, cascade: bool = False) -> Predictions:
        """Each voter's probabilities for the candidate pairs of the Docs.

        With `cascade`, a pair that the first voter rules out is not shown to the others.
        """
        docs, annotations = list(docs), self.learned.schema.annotations
        if self._owes_notice:
            self._owes_notice = False
            logger.warning(starter.NOTICE)
        cleaned = self.host.clean(docs, self.generator, annotations)
        self.host.encode(docs, cleaned, self.name)
        predictions = self._predict(self._find_candidates(docs, cleaned), cascade)
        if self.kept is None:
            return predictions
        candidates = self.kept._find_candidates(docs, cleaned, warn=False)
        return replace(predictions, kept=self.kept._predict(candidates, cascade))

    def decode(self, predictions: Predictions) -> list[list[Relation]]:
        """Each Doc's relations."""
        found = self.decoder.decode(predictions, self.name)
        if self.kept is not None and predictions.kept is not None:
            more = self.kept.decoder.decode(predictions.kept, self.name)
            for own, others in zip(found, more, strict=True):
                own += [each for each in others if each.label not in predictions.classes.labels]
        return found

    def set_annotations(self, docs: Iterable[Doc], scores: Predictions) -> None:
        self._claim_attribute()
        for doc, relations in zip(docs, self.decode(scores), strict=True):
            replace_relations(doc, relations, self.name)

    def explain(self, relation: Relation, *, n_features: int = 10) -> Explanation:
        """Each voter's choice, and the log-linear features that weighed most for or against.

        The relation need not have been predicted: make one to see why it was not.
        """
        pipe, predictions = self, self.predict([relation.head.doc])
        if self.kept and predictions.kept and relation.label not in predictions.classes.labels:
            pipe, predictions = self.kept, predictions.kept
        schema = pipe.learned.schema
        return explain(relation, predictions, pipe.model, pipe.extractor, schema, n_features)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[list[list[Any]]] | None = None,
        symmetric: Sequence[str] = (),
        min_set_count: int = 3,
        from_starter: bool = False,
        keep_labels: bool = True,
    ) -> None:
        """Learn the labels and inventories from the examples, and draw fresh weights.

        `symmetric` adds to the labels that the data marks as symmetric. Several relations on
        one pair become a class of their own if they occur together `min_set_count` times. With
        `from_starter`, the weights begin as the starter's wherever it has the label or feature,
        and its other labels stay as they are unless `keep_labels` is off.
        """
        validate_get_examples(get_examples, "RelationVoter.initialize")
        check_range("min_set_count", min_set_count, 1)
        # `spacy assemble` initialises every pipe, on a placeholder.
        if self._owes_notice and is_placeholder(get_examples()):
            return
        learned, argument_types = learn(
            get_examples(),
            self.configured_generator,
            self.extractor,
            classes=None if labels is None else Classes(labels),
            symmetric=symmetric,
            min_set_count=min_set_count,
            min_unrelated=self.model.attrs["min_unrelated"],
            reads_vectors=any(node.name == "words" for node in self.model.walk()),
        )
        if (tok2vec := get_tok2vec(self.model)) is not None:
            sample = [example.predicted for example in islice(get_examples(), 10)]
            width = encoder_width(tok2vec, sample, nlp)
            learned = replace(learned, schema=replace(learned.schema, encoded_width=width))
        if nlp is not None:
            weigh_scores(nlp.config["training"]["score_weights"], facts=learned.scope.facts)
        learned = replace(learned, settings=self._settings())
        vote, threshold = self.decoder.vote, self.decoder.threshold
        self.decoder = Decoder(vote, threshold, argument_types=argument_types)
        self.kept = self._load_kept(starter.read_files()) if from_starter and keep_labels else None
        if from_starter:
            self._build_from_starter(learned)
        else:
            self._build(learned)
        self._awaits_starter = self._owes_notice = False

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        examples = list(examples)
        docs = (each.predicted for each in examples if is_annotated(each.reference))
        with_arguments = (doc for doc in docs if has_arguments(doc, self.generator.spans_key))
        self.generator.require_known_type(with_arguments, self.types)
        return self.scorer(examples, **{**self._scoring_options(), **options})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._dump())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> RelationVoter:
        with storage.checking(source := f"The stored pipe '{self.name}'"):
            files = srsly.msgpack_loads(bytes_data)
        self._awaits_starter = self._owes_notice = False
        return self._load(files, source)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        storage.write_folder(Path(path), self._dump())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> RelationVoter:
        self._awaits_starter = self._owes_notice = False
        return self._load(storage.read_folder(Path(path)), f"The pipe in {path}")

    def _find_learned(self) -> Learned | None:
        if self._awaits_starter:
            with _LOADING:
                if self._awaits_starter:
                    self._load(starter.read_files(), "The starter")
                    self._awaits_starter = False
        return self._learned

    def _labels(self) -> tuple[str, ...]:
        kept = self.kept.labels if self.kept else ()
        return tuple(sorted({*(self._learned.classes.labels if self._learned else ()), *kept}))

    def _settings(self) -> dict[str, Any]:
        features = {f"features.{name}": value for name, value in self.extractor.settings().items()}
        return features | model_settings(self.model, "model.voters.")

    def _scoring_options(self) -> dict[str, Any]:
        symmetric = self.learned.classes.symmetric
        options: dict[str, Any] = {"symmetric": symmetric, "label_map": self.generator.label_map}
        options["spans_key"] = self.generator.spans_key
        if self.kept is not None:
            # The data that fine-tunes the starter seldom has its other labels.
            options["optional"] = {*self.kept.labels} - {*self.learned.classes.labels}
        return options

    def _claim_attribute(self) -> None:
        if not register_attribute(self.attribute):
            raise RelvoteError(
                f"Another package has registered doc._.{self.attribute}. Choose another name with "
                "the pipe's 'attribute' setting."
            )

    def _annotate(self, docs: list[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs, cascade=True))

    def _add_gradients(self, examples: list[Example], drop: float) -> float:
        """Train every voter on its own mean cross-entropy. The loss reported is their mean."""
        pairs = self._cache.get(examples, self._make_training_pairs)
        docs = [example.predicted for example in examples]
        self.host.feed(docs, self.name)
        for voter in self.model.ref_names:
            set_dropout_rate(self.model.get_ref(voter), drop)
        runner = self._start_runner(docs, np.array([*pairs], np.int64), is_train=True)
        return runner.update(pairs, self.learned.classes)

    def _predict(self, candidates: Candidates, cascade: bool) -> Predictions:
        classes, schema = self.learned.classes, self.learned.schema
        bounds = candidates.doc_bounds()
        needed = (bounds[1:] > bounds[:-1]).nonzero()[0]
        run = self._start_runner(candidates.tokens.docs, needed, is_train=False)
        least = self.decoder.cascade(classes) if cascade else 0.0
        probabilities = np.empty((len(self.voters), bounds[-1], len(classes)), np.float32)
        run.predict(self.extractor(candidates, schema), self.voters, probabilities, least)
        if candidates.bags is not None:
            backward = candidates.bags.is_read_backward
            probabilities[:, backward] = probabilities[:, backward][:, :, classes.opposites]
        return Predictions(candidates, classes, self.voters, probabilities)

    def _find_candidates(
        self,
        docs: Sequence[Doc],
        cleaned: Mapping[int, CleanDoc] | None = None,
        *,
        warn: bool = True,
    ) -> Candidates:
        schema = self.learned.schema
        candidates, unknown = self.generator(docs, schema.annotations, set(schema.types), cleaned)
        if warn and (unreported := unknown - self._reported_types - self.types):
            warnings.warn(describe_unknown_types(unreported, self.types), stacklevel=2)
            self._reported_types |= unreported
        crowded = [*compress(docs, np.bincount(candidates.arguments.docs) > 1)]
        schema.check(crowded)
        if crowded and "TAG" in schema.annotations:
            self.host.check_tags(max(crowded, key=len))
        return candidates.without(self.learned.scope.unrelated)

    def _load_kept(self, files: dict[str, bytes]) -> RelationVoter:
        kept = RelationVoter(
            self.host.nlp,
            build_efficiency_committee(),
            self.name,
            generator=self.configured_generator,
            extractor=build_efficiency_features(),
            voters=None,
            threshold=None,
            batch_tokens=self.batch_tokens,
            attribute=self.attribute,
            scorer=None,
        )
        kept._awaits_starter = kept._owes_notice = False
        kept._load(files, "The starter")
        # A type that is renamed for the new labels keeps its name for the starter's.
        renamed = {k: v for k, v in self.generator.label_map.items() if v in {*kept.types, None}}
        kept.generator = replace(kept.generator, label_map=renamed)
        kept.voters = tuple(name for name in self.voters if name in kept.voters)
        return kept

    def _start_runner(
        self, docs: Sequence[Doc], needed: Array, *, is_train: bool
    ) -> CommitteeRunner:
        schema, size = self.learned.schema, self.batch_tokens
        return CommitteeRunner(
            self.model, schema, docs, needed, batch_tokens=size, is_train=is_train
        )

    def _make_training_pairs(self, examples: list[Example]) -> list[TrainingPairs | None]:
        classes, schema = self.learned.classes, self.learned.schema
        for example in examples:
            check_example(example, schema)
        candidates = self._find_candidates([example.predicted for example in examples])
        label_map, facts = self.generator.label_map, self.generator.facts
        golds = [
            Annotation.read(each.reference, label_map, classes.symmetric, by_facts=facts)
            for each in examples
        ]
        targets = make_targets(candidates, golds, classes)
        return make_training_pairs(candidates, self.extractor(candidates, schema), targets)

    def _build(self, learned: Learned) -> None:
        """Size the model for what was learned. thinc reads the number of classes off `Y`."""
        self.model.initialize(learned.schema, self.model.ops.alloc2f(1, len(learned.classes)))
        for text in (*learned.classes.labels, *learned.schema.types):
            self.vocab.strings.add(text)
        self._learned = learned
        self.generator = self.configured_generator.fitted(learned.scope)
        if self.kept is not None:
            self.kept.generator = replace(self.kept.generator, spans_key=self.generator.spans_key)
        self._cache = TrainingPairsCache()
        self.set_threshold(self.decoder.threshold)

    def _build_from_starter(self, learned: Learned) -> None:
        old, weights = starter.read_for_tuning(self.extractor, self._settings())
        self._build(learned := starter.adapt(learned, old))
        set_weights(self.model, starter.transfer(get_weights(self.model), learned, weights, old))

    def _dump(self) -> dict[str, bytes]:
        learned, extra = self._find_learned(), {}
        if self.kept is not None:
            extra = {storage.KEPT_PREFIX + name: each for name, each in self.kept._dump().items()}
        if learned and (tok2vec := get_tok2vec(self.model)) is not None:
            extra[storage.TOK2VEC_FILE] = tok2vec.to_bytes()
        return storage.dump(learned, self.decoder, get_weights(self.model), extra)

    def _load(self, files: dict[str, bytes], source: str) -> RelationVoter:
        learned, self.decoder, stored = storage.parse(files, source, self.decoder)
        self._learned = self.kept = None
        if learned is None:
            return self
        if kept := storage.section(files, storage.KEPT_PREFIX):
            self.kept = self._load_kept(kept)
        storage.check_token_features(learned, self.extractor.token_features, source)
        storage.check_settings(learned, self._settings(), source)
        self._build(learned)
        # It counts as trained only once the weights are in.
        self._learned = None
        storage.check_shapes(stored, get_weights(self.model), source)
        set_weights(self.model, stored)
        self._learned = learned
        if (tok2vec := get_tok2vec(self.model)) is not None:
            with storage.checking(source):
                tok2vec.from_bytes(files[storage.TOK2VEC_FILE])
        return self
