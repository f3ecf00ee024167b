"""A trained pipeline as the teacher: it annotates the texts, and a fast one learns from that."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import use_ops
from tqdm import tqdm

from ..errors import RelvoteError
from ..extraction.annotator import Annotator, make_batches
from ..extraction.items import Item
from ..formats.docs import make_docs, make_record
from ..formats.record import Record, UnjudgedRecord
from ..io.provenance import pipeline_name
from ..pipeline.components import load_parser, load_with_voter
from ..presets import DEFAULT_PRESET, make_config, override
from ..presets.end_to_end import with_entity_tagger
from ..training.corpus import check_parsed_by, read_gold
from .folder import Folder
from .questions import make_key
from .schema import Schema
from .student import count_labels, go_on_with, hold_out, run_training, start_training, write_corpus
from .summary import Summary
from .texts import cut_sentences, report

# The student reads about this many words of the teacher's, in as many passes as that takes.
_WORDS_READ, _MOST_EPOCHS = 2_000_000, 16
# From so many words on, larger batches learn as much and take less time.
_MANY_WORDS, _LARGE_BATCH = 200_000, 150
_OWN_EPOCHS = 6.0
_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Distillation:
    """`train` and `dev` are the user's own corpora. `budget` counts pairs of entities."""

    teacher: str
    base: str
    schema: Schema | None = None
    budget: int | None = None
    train: Path | None = None
    dev: Path | None = None
    gpu_id: int = -1
    seed: int = 0

    def check(self, items: Sequence[Item]) -> None:
        """The teacher finds the entities, so any types will do."""

    def run(self, items: Sequence[Item], folder: Folder) -> Summary:
        parser = load_parser(self.base)
        own_train, own_dev = (self._read_own(parser, path) for path in (self.train, self.dev))
        records, n_pairs = self._annotate(items, folder)
        if self.schema is not None:
            records = _keep_labels(records, self.schema)
        folder.write_answers(records)
        examples = _count(records)
        if not examples:
            raise RelvoteError(f"{self.teacher} found no relation to learn. Give it more texts.")
        work = f"The teacher read {len(records):,} sentences, with {n_pairs:,} pairs of entities."

        records = _balance(records, random.Random(self.seed))
        labels = [[each.label for each in record.relations] for record in records]
        held = set() if own_dev else hold_out(labels, _MOST_HELD_OUT)
        train = [each for number, each in enumerate(records) if number not in held]
        dev = [records[number] for number in sorted(held)]
        with folder.training() as place:
            write_corpus(chain(own_train, _parse(train, parser)), place / "train.spacy")
            write_corpus(own_dev or _parse(dev or train, parser), place / "dev.spacy")
            n_words = sum(len(each.text.split()) for each in train) + sum(map(len, own_train))
            config = self._config(parser.meta["lang"], n_words)
            nlp = start_training(config, place / "train.spacy", place / "dev.spacy")
            if self.train is not None:
                # The user's labels are the better ones, so they have the last word.
                run_training(nlp, None)
                go_on_with(nlp, self.train, epochs=_OWN_EPOCHS, falloff=0.35)
            scores = run_training(nlp, place)
        examples += count_labels(own_train)
        held_out = count_labels(own_dev) or _count(dev)
        names = sorted({*examples, *(self.schema or ())})
        return Summary(names, work, examples, held_out, scores, on_own_dev=bool(own_dev))

    def _read_own(self, parser: Language, path: Path | None) -> list[Doc]:
        docs = [*read_gold(parser.vocab, path)] if path else []
        check_parsed_by(docs, pipeline_name(parser), str(path))
        return docs

    def _annotate(self, items: Sequence[Item], folder: Folder) -> tuple[list[Record], int]:
        """Each distinct sentence as the teacher has it, and the number of pairs in them."""
        load = cache(self._load_teacher)
        records: dict[str, Record] = {}
        n_pairs = 0
        # What the teacher does to the choice of device ends with `use_ops`.
        with (
            use_ops("cpu"),
            tqdm(desc="Asking", total=len(items), unit=" docs", leave=False) as bar,
        ):
            for batch in make_batches(items):
                if (key := make_key([item.fields for item in batch])) not in folder.log:
                    result = load()(batch)
                    for fault in result.faults:
                        report(f"Skipped {fault}")
                    folder.log[key] = result.encoded
                for record in map(Record.model_validate, folder.log[key]):
                    if records.setdefault(record.text.strip(), record) is record:
                        n_pairs += len(record.spans) * (len(record.spans) - 1) // 2
                    if self.budget is not None and n_pairs >= self.budget:
                        return [*records.values()], n_pairs
                bar.update(len(batch))
        return [*records.values()], n_pairs

    def _load_teacher(self) -> Annotator[list[dict[str, Any]]]:
        if self.gpu_id >= 0 and not spacy.prefer_gpu(self.gpu_id):
            raise RelvoteError("There is no GPU that spaCy can use: it needs CUDA torch and cupy.")
        nlp = load_with_voter(self.teacher)
        known = {label for labels in nlp.pipe_labels.values() for label in labels}
        if unknown := sorted({*(self.schema or ())} - known):
            raise RelvoteError(
                f"The schema has {', '.join(unknown)}, which {self.teacher} does not know. Leave "
                "out --schema to learn all of its labels, or choose another --teacher."
            )
        return Annotator(nlp, _encode)

    def _config(self, lang: str, n_words: int) -> Any:
        config = make_config(DEFAULT_PRESET, base=self.base, lang=lang)
        config = override(config, with_entity_tagger(config, DEFAULT_PRESET))
        settings: dict[str, Any] = {"system.seed": self.seed}
        if (epochs := max(_WORDS_READ / n_words, 1.0)) < _MOST_EPOCHS:
            settings |= {
                "initialize.after_init.epochs": epochs,
                "initialize.after_init.falloff": 0.0,
            }
        if n_words >= _MANY_WORDS:
            settings["training.batcher.size"] = _LARGE_BATCH
        return override(config, settings)


def _encode(docs: Sequence[Doc], spans_key: str | None) -> list[dict[str, Any]]:
    sentences = (each for doc in docs for each in cut_sentences(doc) if each.text.strip())
    return [make_record(each, spans_key).model_dump(exclude_defaults=True) for each in sentences]


def _keep_labels(records: Sequence[Record], schema: Schema) -> list[Record]:
    """The teacher's other labels become unjudged, since the user's own corpus may have them."""
    others = sorted({*_count(records)} - {*schema})
    for record in records:
        record.relations = [each for each in record.relations if each.label in schema]
        record.unjudged = UnjudgedRecord(labels=others) if others else None
    return [*records]


def _balance(records: Sequence[Record], rng: random.Random) -> list[Record]:
    """In random order. Of a large text, sentences without a relation are at most half."""
    related = [each for each in records if each.relations]
    others = [each for each in records if not each.relations]
    kept = related + rng.sample(others, min(len(others), max(len(related), 10_000)))
    rng.shuffle(kept)
    return kept


def _parse(records: Sequence[Record], parser: Language) -> Iterator[Doc]:
    stream = tqdm(records, "Parsing", unit=" sentences", leave=False)
    return chain.from_iterable(map(partial(make_docs, nlp=parser), minibatch(stream, 256)))


def _count(records: Sequence[Record]) -> Counter[str]:
    return Counter(each.label for record in records for each in record.relations)
