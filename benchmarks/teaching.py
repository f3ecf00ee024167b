"""F1 against the number of questions, for `teach`'s choice of them and for a random one.

    python -m benchmarks.teaching train.jsonl configs/schemas/conll04.yml corpus/conll04/test.spacy

The texts' own relations are not read. The teacher's answers are kept in `--cache`, so that all the
runs together ask each question once. Entities are given in the scored corpus.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import spacy

from spacy_relvote.cli.teach import DEFAULT_TEACHER
from spacy_relvote.extraction.inputs import Input
from spacy_relvote.teaching.folder import MODEL, open_folder
from spacy_relvote.teaching.lesson import Lesson
from spacy_relvote.teaching.log import open_log
from spacy_relvote.teaching.questions import Answers, Question
from spacy_relvote.teaching.rounds import Rounds
from spacy_relvote.teaching.schema import read_schema
from spacy_relvote.teaching.teachers import Choice
from spacy_relvote.teaching.texts import load_base, take_texts
from spacy_relvote.training.evaluation import predict_corpus


class RandomRounds(Rounds):
    def rank(self, left: np.ndarray, rng: np.random.Generator) -> list[list[int]]:
        return [left.tolist()]


class CachedTeacher:
    round_size = 200

    def __init__(self, name: str, kept: Answers) -> None:
        self._load, self._kept = cache(Choice(name).load), kept

    def ask(self, questions: Sequence[Question], answers: Answers) -> None:
        if new := [question for question in questions if question not in self._kept]:
            self._load().ask(new, self._kept)
        for question in questions:
            answers[question] = self._kept.get(question)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("texts", "schema", "corpus"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--base", default="en_core_web_lg")
    parser.add_argument("--teacher", default=DEFAULT_TEACHER)
    parser.add_argument("--cache", type=Path, default=Path("training/teacher-cache"))
    parser.add_argument("--budgets", type=int, nargs="+", default=[200, 400, 1000, 2000])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--choices", nargs="+", default=["doubt", "random"])
    parser.add_argument("--tagger", action="store_true", help="Train one too, as teach does.")
    arguments = parser.parse_args()
    with open_log(arguments.cache, arguments.teacher) as log:
        teacher = CachedTeacher(arguments.teacher, Answers(log))
        for choice in arguments.choices:
            runs = [_run(arguments, teacher, choice, seed) for seed in arguments.seeds]
            for budget, scores in zip(arguments.budgets, zip(*runs, strict=True), strict=True):
                each = " ".join(f"{score:.1f}" for score in scores)
                print(
                    f"{choice:8}{budget:6} questions  F1 {fmean(scores):.1f}  ({each})", flush=True
                )
    print(f"CPU time: {time.process_time():.0f} s")


def _run(
    arguments: argparse.Namespace, teacher: CachedTeacher, choice: str, seed: int
) -> list[float]:
    source = Input(arguments.texts)
    items = take_texts(source.read(source.find_files()[0]))
    lesson = Lesson(lambda: teacher, arguments.base, read_schema(arguments.schema), 0, seed)
    scores = []
    with TemporaryDirectory() as path, open_folder(Path(path), arguments.teacher) as folder:
        rounds = lesson.prepare(load_base(arguments.base), items, Answers(folder.log))
        if choice == "random":
            rounds = RandomRounds(*(getattr(rounds, each.name) for each in fields(rounds)))
        for budget in arguments.budgets:
            replace(lesson, budget=budget).ask(teacher, rounds, folder)
            lesson.train(rounds, folder, with_tagger=arguments.tagger)
            run = predict_corpus(spacy.load(folder.path / MODEL), arguments.corpus)
            scores.append(100 * run.score(run.pipe.voters)["rel_micro_f"])
    return scores


if __name__ == "__main__":
    main()
