"""`spacy relvote teach`, from texts to a pipeline."""

import json
import shutil
from itertools import combinations

import numpy as np
import pytest
import spacy

from spacy_relvote.errors import RelvoteError
from spacy_relvote.teaching import distillation, lesson
from spacy_relvote.teaching.background import presume_unrelated
from spacy_relvote.teaching.pool import Verdict
from spacy_relvote.teaching.questions import Question
from spacy_relvote.teaching.teachers import Choice
from spacy_relvote.teaching.verdicts import judge

from . import samples
from .commands import fail, run
from .lessons import FIRMS, SCHEMA, chat_server, read_lines, save_base, sentences, truthful

pytest.importorskip("openai")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_base(tmp_path_factory.mktemp("base"))


@pytest.fixture
def command(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(server, *options, texts=None, schema=SCHEMA):
        records = (
            {"text": each} if isinstance(each, str) else each for each in texts or sentences()
        )
        (tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, records)))
        (tmp_path / "schema.yml").write_text(schema)
        teacher = ["--teacher", server.url, "--teacher-model", "small"] if server else []
        given = ["--schema", "schema.yml", "--base", base, *teacher]
        return ["relvote", "teach", "texts.jsonl", "out", *given, *options]

    return make


@pytest.fixture
def ask(command, monkeypatch):
    """Run the command up to the final training. Returns the questions that the server got."""

    def stop(*arguments, **options):
        raise RelvoteError("Enough for this test.")

    def ask(*options, reply=truthful, ends="Enough for this test", **inputs):
        with monkeypatch.context() as patch, chat_server(reply) as server:
            patch.setattr(lesson.Lesson, "train", stop)
            assert ends in fail(*command(server, *options, **inputs))
        return server.seen

    return ask


def triples(doc):
    return [(each.head.text, each.label, each.tail.text) for each in doc._.relations]


def test_texts_and_a_schema_become_a_pipeline(command, base, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    schema = SCHEMA + 'left: {head: GPE, tail: GPE, says: "{head} left {tail}."}'
    with chat_server() as server:
        output = run(*command(server, "--budget", 300, schema=schema))
    assert len(server.seen) == len({*server.seen}) == 300
    assert not any("Oslo" in statement for _, statement in server.seen)
    nlp = spacy.load("out/model-best")
    assert triples(nlp("Ion bought Exo. Gale met Acme.")) == [("Ion", "acquired", "Exo")]
    assert "not accuracy" in output and "'left' has too few examples (0)" in output
    assert "'acquired' has too few" not in output and "made-up-key" not in output
    assert "said yes" not in output
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert not any(b"made-up-key" in path.read_bytes() for path in files)

    records = read_lines(tmp_path / "out" / "answers.jsonl")
    assert {each["meta"]["teacher"] for each in records} == {"small"}
    assert all(each["unjudged"]["pairs"] == [[0, 2], [1, 2]] for each in records)
    assert all(bool(each["relations"]) == ("bought" in each["text"]) for each in records)
    run(
        "relvote", "extract", "out/model-best", "out/answers.jsonl", "t.json", "--format", "prodigy"
    )
    assert [each["text"] for each in read_lines(tmp_path / "t.json")] == [
        r["text"] for r in records
    ]
    run("relvote", "convert", "out/answers.jsonl", "a.spacy", "--base", base)
    paths = ["--paths.train", "a.spacy", "--paths.dev", "a.spacy"]
    run("train", "out/model-best/config.cfg", *paths, "--training.max_steps", 2)


def test_entities_that_the_base_lacks_get_a_tagger(command):
    def record(text):
        found = [(text.find(name), name) for name in FIRMS if name in text]
        spans = [{"start": at, "end": at + len(name), "label": "Firm"} for at, name in found]
        return {"text": text, "spans": spans}

    texts, schema = [*map(record, sentences()[:60])], SCHEMA.replace("ORG", "Firm")
    with chat_server() as server:
        run(*command(server, "--budget", 80, texts=texts, schema=schema))
    doc = spacy.load("out/model-best")("Borg bought Acme in Oslo.")
    assert [span.label_ for span in doc.ents] == ["Firm", "Firm"]
    assert triples(doc) == [("Borg", "acquired", "Acme")]


def test_the_first_round_finds_one_pair_in_a_thousand(ask):
    texts = [f"Acme met Borg on day {number}." for number in range(3000)]
    texts[700], texts[1700], texts[2700] = "Exo bought Ion.", "Ion took Exo.", "Gale ate Ion."
    hints = {"rules": ["{head} took {tail}"]}
    hints["examples"] = [{"text": "Dyno ate Cyan.", "head": "Dyno", "tail": "Cyan"}]
    schema = SCHEMA.replace('."}', f'.", {json.dumps(hints)[1:]}')
    seen = ask("--budget", 12, texts=texts, schema=schema)
    assert {*texts[700::1000]} <= {sentence for sentence, _ in seen}


def test_only_a_rare_relation_makes_unasked_pairs_unrelated():
    relevance, fits = np.linspace(0, 1, 2000)[:, None], np.ones((2000, 1), bool)
    yes = Verdict((Question("a b", (0, 1), (2, 3), "x", ()),), True)

    def presume(every, n_pairs=2000):
        asked = range(0, n_pairs, 5)
        verdicts = {n: Verdict((), True) if n % every else yes for n in asked}
        rng = np.random.default_rng(0)
        return presume_unrelated(["x"], relevance[:n_pairs], fits[:n_pairs], verdicts, rng)

    assert presume(every=100) == {n: Verdict((), True) for n in range(1700) if n % 5}
    assert presume(every=15) == presume(every=100, n_pairs=500) == {}


@pytest.mark.parametrize("top", [0.99, 0.8])
def test_a_rare_label_keeps_only_the_sure_answers(top):
    question = Question("a b", (0, 1), (2, 3), "x", ())
    asked = {n: {question: answer} for n, answer in enumerate([top, top, top, 0.6, 0.1])}
    assert [bool(each.accepted) for each in judge(asked).values()] == [*[True] * 4, False]
    assert [*judge(asked, ["x"]).values()][2:] == [
        Verdict((question,), True),
        *[Verdict((), True)] * 2,
    ]


def test_a_rare_relation_is_trained_against_ordinary_text(command, tmp_path):
    ordinary = [f"On day {n}, {each}" for n in range(16) for each in sentences(["met"])]
    with chat_server() as server:
        output = run(*command(server, "--budget", 200, texts=[*ordinary, *sentences(["bought"])]))
    assert "The relations are rare" in output
    assert len(read_lines(tmp_path / "out" / "answers.jsonl")) == 100
    nlp = spacy.load("out/model-best")
    assert nlp.get_pipe("relation_voter").decoder.threshold == 0.7
    assert triples(nlp("Ion bought Exo. Gale met Acme.")) == [("Ion", "acquired", "Exo")]


def test_nothing_is_asked_twice(ask, tmp_path):
    replies = iter(["no", "maybe", "no", (404, {})])
    seen = ask(reply=lambda **_: next(replies), ends="answers so far are kept")[:3]
    first, second = read_lines(tmp_path / "out" / "answers.jsonl")
    assert [0, 1] in first["unjudged"]["pairs"] and [0, 1] in second["unjudged"]["pairs"]
    seen += ask("--budget", 10)
    assert not ask("--budget", 10, schema=SCHEMA.replace("acquired", "renamed"))
    seen += ask("--budget", 20, texts=["Ion bought Exo.", *reversed(sentences())])
    assert len(seen) == len({*seen}) == 20
    more = SCHEMA + 'met: {head: ORG, tail: ORG, says: "{head} met {tail}.", symmetric: true}'
    assert all(" met " in statement for _, statement in ask("--budget", 25, schema=more))


def test_earlier_work_is_not_written_over(ask, tmp_path):
    ask("--budget", 4)
    assert not ask("--teacher-model", "large", ends="has the answers of small")
    path = tmp_path / "out" / "answers.jsonl"
    path.write_text(corrected := path.read_text().replace("acquired", "bought"))
    assert not ask(ends="keep your corrections")
    (tmp_path / "out" / "teacher.log").unlink()
    assert not ask(ends="is not from 'teach'")
    assert path.read_text() == corrected


def test_a_repeated_name_or_sentence_is_asked_about_once(ask):
    seen = ask(texts=2 * ["Acme, said Acme, bought Borg.", "Ion and Ion.", "Exo in Oslo."])
    assert sorted(statement for _, statement in seen) == ["Acme bought Borg.", "Borg bought Acme."]


def test_a_teacher_that_always_agrees_is_pointed_out(command):
    with chat_server(lambda **_: "yes") as server:
        assert "said yes to 100% of the questions" in run(*command(server, "--budget", 20))


def test_a_teacher_that_finds_nothing_leaves_no_pipeline(command, tmp_path):
    with chat_server(lambda **_: "I will not say.") as server:
        assert "no usable answer" in fail(*command(server))
    assert len(server.seen) <= 200 and not (tmp_path / "out" / "model-best").exists()


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("", "defines no label"),
        ("- acquired", "defines no label"),
        ("acquired:", "it needs 'head'"),
        (SCHEMA.replace("tail: ORG", "tail: FIRM"), "'FIRM', which is not among"),
        (SCHEMA.replace("{head}", "{Head}"), "lacks {head}"),
        (SCHEMA.replace("says", "say"), "the field 'say'"),
        (SCHEMA.replace("tail: ORG, ", ""), "'tail': Field required"),
        (SCHEMA.replace("acquired", "no_relation"), "cannot be a label"),
        (SCHEMA.replace('"', ""), "straight quotes"),
        (SCHEMA + SCHEMA, "line 2"),
        (SCHEMA.replace('."', '.", examples: {text: A b, head: A, tail: C}'), "both 'A' and 'C'"),
        (SCHEMA.replace('."', '.", rules: "{head} took"'), "{tail}"),
    ],
)
def test_a_bad_schema_is_refused_before_any_model_loads(schema, message, command, monkeypatch):
    monkeypatch.delattr(spacy, "load")
    monkeypatch.setattr(Choice, "load", None)
    assert message in fail(*command(None, schema=schema))


def test_a_pipeline_teaches_entities_and_relations(raw_text_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    teacher = spacy.load(shutil.copytree(raw_text_model, "teacher"))
    texts = [doc.text for doc in samples.clauses(teacher.vocab)]
    (tmp_path / "texts.txt").write_text(
        "\n\n".join(f"{a} {b}" for a, b in combinations(texts[:9], 2))
    )
    (tmp_path / "own.txt").write_text("\n".join(texts))
    run("relvote", "extract", "teacher", "own.txt", "own.jsonl", "--input-format", "lines")
    run("relvote", "convert", "own.jsonl", "own.spacy", "--base", "blank:en")
    monkeypatch.setattr(distillation, "_MOST_EPOCHS", 10**9)
    monkeypatch.setattr(distillation, "_WORDS_READ", 1)
    command = ["relvote", "teach", "texts.txt", "out", "--teacher", "teacher"]
    output = run(*command, "--train", "own.spacy", "--dev", "own.spacy")
    assert "F1 on --dev" in output and "Agreement" not in output
    student = spacy.load("out/model-best")
    assert "entity_tagger" in student.pipe_names
    assert [triples(student(text)) for text in texts[:9]] == [
        triples(teacher(t)) for t in texts[:9]
    ]

    # The answers are kept, so the teacher is not needed again.
    shutil.rmtree("teacher/relation_voter")
    assert "Agreement" in run(*command, "--base", "blank:en")


def test_the_committee_gives_tied_answers_the_direction_of_the_clear_ones(
    command, tmp_path, monkeypatch
):
    class Wavering:
        """Of a third of the buyers, it accepts both directions, and the wrong one more."""

        round_size = 1000

        def ask(self, questions, answers):
            for each in questions:
                is_right = each.head < each.tail
                scores = (0.97, 0.96) if each.sentence.split()[0] in FIRMS[:3] else (0.6, 0.99)
                answers[each] = scores[is_right] * ("bought" in each.sentence)

    monkeypatch.setattr(Choice, "load", lambda self: Wavering())
    run(*command(None, texts=sentences(["bought", "met"])))
    records = read_lines(tmp_path / "out" / "answers.jsonl")
    found = [(each["head"], each["tail"]) for record in records for each in record["relations"]]
    assert found == len(sentences(["bought"])) * [(0, 1)]
