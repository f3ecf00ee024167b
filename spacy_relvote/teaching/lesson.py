"""Teaching by questions: from the texts, through the rounds, to the trained pipeline."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config
from tqdm import tqdm

from ..annotation.arguments import get_arguments
from ..annotation.relations import get_relations, get_unjudged
from ..errors import RelvoteError
from ..extraction.items import Item
from ..formats.docs import make_record
from ..presets import DEFAULT_PRESET, make_config, override
from ..presets.end_to_end import with_entity_tagger
from .folder import Folder
from .hints import make_ruler, match_rules, read_examples
from .pool import MOST_TOKENS, Pool, Verdict
from .questions import Answers, Enough, Teacher
from .relevance import score_relevance
from .rounds import Rounds
from .schema import Schema, check_types, entity_types
from .student import count_labels, hold_out, run_training, start_training, write_corpus
from .summary import Summary
from .texts import base_types, given_types, load_base, read_sentences, report
from .verdicts import YES

# A tagger learns from the sentences that were not asked about too, up to this many.
_TAGGED_SENTENCES = 2000
# A round of so many questions without one answer ends the run.
_FEWEST_REFUSALS = 100
# A score is the chance that the teacher agrees. Of a rare relation, its "yes" is often wrong too.
_RARE_THRESHOLD = 0.7


@dataclass(frozen=True)
class Lesson:
    load_teacher: Callable[[], Teacher]
    base: str
    schema: Schema
    budget: int
    seed: int = 0

    def check(self, items: Sequence[Item]) -> None:
        """Refuse a schema with a bad rule, or a type that no entity can have. It loads no model."""
        make_ruler(spacy.blank("xx"), self.schema)
        known, sources = given_types(items), []
        if any("spans" in item.fields for item in items):
            sources.append("the texts' spans")
        if not all("spans" in item.fields for item in items):
            known |= base_types(self.base)
            sources.append(self.base)
        check_types(self.schema, known, " and ".join(sources))

    def run(self, items: Sequence[Item], folder: Folder) -> Summary:
        teacher = self.load_teacher()
        rounds = self.prepare(load_base(self.base), items, Answers(folder.log))
        try:
            with suppress(Enough):
                self.ask(teacher, rounds, folder)
        finally:
            _write_answers(rounds.golds(rounds.conclude()), folder)
        # The pipeline must work on raw text, even if the base cannot find these entities.
        with_tagger = not entity_types(self.schema) <= base_types(self.base)
        return self.train(rounds, folder, with_tagger=with_tagger)

    def prepare(self, nlp: Language, items: Sequence[Item], answers: Answers) -> Rounds:
        pool, examples = Pool(self.schema), [*read_examples(nlp, self.schema)]
        pool.add(read_sentences(nlp, items))
        if pool.n_too_long:
            report(f"Left out {pool.n_too_long:,} sentences of over {MOST_TOKENS} tokens.")
        if not pool.pairs:
            raise RelvoteError(
                "No sentence of the texts has two entities of the types that a label needs. Check "
                "the schema's 'head' and 'tail', or give more texts."
            )
        golds = [pool.label(p.first.doc, [(p, Verdict(p.questions, False))]) for p in examples]
        found = {
            s.label_ for doc in (*pool.sentences, *pool.spare) for s in get_arguments(doc, None)
        }
        others = dict.fromkeys(sorted(found - entity_types(self.schema)))
        config = make_config(DEFAULT_PRESET, base=self.base, lang=nlp.meta["lang"])
        config = override(config, {"label_map": others, "system.seed": self.seed})
        relevance = score_relevance(pool, nlp, examples) + match_rules(nlp, pool)
        return Rounds(pool, answers, relevance, golds, config, self.seed)

    def ask(self, teacher: Teacher, rounds: Rounds, folder: Folder) -> None:
        total = min(self.budget, sum(len(pair.questions) for pair in rounds.pool.pairs))
        done = min(rounds.count_answers(), total)
        # The time left is by the mean rate, which has the committee's training in it.
        options: dict[str, Any] = {"unit": " questions", "leave": False, "smoothing": 0}
        with tqdm(desc="Asking", total=total, initial=done, **options) as bar:
            answers = replace(rounds.answers, bar=bar)
            for questions in rounds.plan(self.budget, teacher.round_size):
                teacher.ask(questions, answers)
                if len(questions) >= _FEWEST_REFUSALS and {*map(answers.get, questions)} == {None}:
                    raise RelvoteError(
                        f"The teacher gave no usable answer to {len(questions)} questions in a "
                        "row. Choose another, with another OUTPUT."
                    )
                _write_answers(golds := rounds.golds(rounds.conclude()), folder)
                found = count_labels(golds)
                counts = ", ".join(f"{label} {found[label]}" for label in self.schema)
                report(f"After {rounds.count_answers():,} questions, the examples are: {counts}.")

    def train(self, rounds: Rounds, folder: Folder, *, with_tagger: bool) -> Summary:
        verdicts = rounds.settle(rounds.conclude())
        _write_answers(rounds.golds(verdicts), folder)
        golds = rounds.golds(verdicts | (presumed := rounds.presume(verdicts)))
        pool, examples, work = rounds.pool, count_labels(golds), _describe(rounds)
        if not examples:
            raise RelvoteError(
                f"{work} It found no relation, so there is nothing to train on. Give a larger "
                "--budget, more texts, or other statements."
            )
        held = hold_out([[each.label for each in get_relations(doc)] for doc in golds])
        train = [doc for number, doc in enumerate(golds) if number not in held]
        dev = [golds[number] for number in sorted(held)]
        config = rounds.config
        if presumed:
            work += f" The relations are rare, so {len(presumed):,} more pairs count as unrelated."
            config = override(config, {"threshold": _RARE_THRESHOLD})
        if with_tagger:
            # With this preset's name, the committee stays as it is.
            config = override(config, with_entity_tagger(config, "paper"))
            config = override(config, {"corpora.dev.entities": "gold"})
            asked = {doc.text for doc in golds}
            others = (doc for doc in (*pool.spare, *pool.sentences) if doc.text not in asked)
            train += map(pool.label, islice(others, max(_TAGGED_SENTENCES - len(train), 0)))
        with folder.training() as place:
            paths = [write_corpus(train, place / "train.spacy")]
            paths.append(write_corpus(dev or train, place / "dev.spacy"))
            scores = run_training(start_training(_fit_batches(config, train), *paths), place)
        share = rounds.count_answers(least=YES) / max(rounds.count_answers(), 1)
        return Summary([*self.schema], work, examples, count_labels(dev), scores, yes_share=share)


def _write_answers(golds: Sequence[Doc], folder: Folder) -> None:
    folder.write_answers(make_record(doc, None, tokens=True) for doc in golds)


def _describe(rounds: Rounds) -> str:
    verdicts = rounds.conclude().values()
    n_open = Counter(not (each.is_whole or each.accepted) for each in verdicts)[True]
    return (
        f"The teacher had {rounds.count_answers():,} questions, on {len(verdicts):,} of "
        f"{len(rounds.pool.pairs):,} pairs, and left {n_open:,} of those unjudged."
    )


def _fit_batches(config: Config, golds: Sequence[Doc]) -> Config:
    """The batcher counts the unjudged pairs too, which would make the batches too small."""
    skipped = config["components"]["relation_voter"]["label_map"]
    n_pairs = n_unjudged = 0
    for doc in golds:
        n_spans = sum(span.label_ not in skipped for span in get_arguments(doc, None))
        n_pairs += n_spans * (n_spans - 1) // 2
        pairs = get_unjudged(doc).pairs
        n_unjudged += sum(all(span.label_ not in skipped for span in pair) for pair in pairs)
    factor = min(n_pairs / max(n_pairs - n_unjudged, 1), 3)
    return override(config, {"training.batcher.size": round(32 * factor)})
