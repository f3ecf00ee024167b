"""Each teacher alone, the log of answers, and the verdicts."""

import os
import sys
import threading

import pytest
import torch

from spacy_relvote.errors import RelvoteError
from spacy_relvote.teaching.log import NAME, open_log
from spacy_relvote.teaching.questions import Answers, Enough, Question
from spacy_relvote.teaching.teachers import Choice
from spacy_relvote.teaching.verdicts import judge

from .lessons import chat_server, completion


def question(sentence, says=("{head} bought {tail}.",)):
    """The first word is the head, and the last the tail."""
    tail = sentence.rindex(" ") + 1, len(sentence)
    return Question(sentence, (0, sentence.index(" ")), tail, "acquired", says)


QUESTIONS = [question(f"Acme {verb} Borg") for verb in ("bought", "met", "called")]


@pytest.fixture
def answers(tmp_path):
    with open_log(tmp_path, "teacher") as log:
        yield Answers(log)


@pytest.fixture
def ask_endpoint(answers):
    pytest.importorskip("openai")

    def ask(server, questions=QUESTIONS, **options):
        Choice(server.url, "small", **options).load().ask(questions, answers)
        return [*map(answers.get, questions)]

    return ask


def test_names_with_braces_stay_names():
    asked = question("{tail} bought {0}", ("{head} has {tail} {other}.",))
    assert asked.statements == ["{tail} has {0} {other}."]


def test_the_log_drops_a_half_written_line(tmp_path):
    with open_log(tmp_path, "teacher") as log:
        log["a"], log["b"], log["c"] = 0.5, None, 1
        del log["c"]
    with (tmp_path / NAME).open("ab") as file:
        file.write(b'["d",0.')
    with open_log(tmp_path, "teacher") as log:
        log["e"] = 0
    with open_log(tmp_path, "teacher") as log:
        assert {key: log[key] for key in "abcde" if key in log} == {"a": 0.5, "b": None, "e": 0}
    with pytest.raises(RelvoteError, match="answers of teacher"), open_log(tmp_path, "another"):
        pass


@pytest.mark.parametrize(
    ("scores", "accepted", "is_whole"),
    [
        ((0.8, 0.99), [1], True),
        ((1.0, 1.0), [0, 1], True),
        ((0.01, 0.0), [], True),
        ((0.0, None), [], False),
        ((1.0, None), [0], False),
        ((0.25, 0.0), [], False),
    ],
)
def test_a_verdict(scores, accepted, is_whole):
    both = [QUESTIONS[0], QUESTIONS[0]._replace(head=QUESTIONS[0].tail, tail=QUESTIONS[0].head)]
    verdict = judge({0: dict(zip(both, scores, strict=True))})[0]
    assert (sorted(map(both.index, verdict.accepted)), verdict.is_whole) == (accepted, is_whole)


@pytest.mark.parametrize(
    ("scores", "is_tied"),
    [((0.97, 0.95), True), ((0.6, 0.45), True), ((0.99, 0.95), False), ((1.0, 1.0), False)],
)
def test_an_answer_is_tied_if_the_reverse_has_like_odds(scores, is_tied):
    both = [QUESTIONS[0], QUESTIONS[0]._replace(head=QUESTIONS[0].tail, tail=QUESTIONS[0].head)]
    assert judge({0: dict(zip(both, scores, strict=True))})[0].tied == (*both[:is_tied],)


@pytest.mark.parametrize(
    ("usual", "odd", "is_accepted"),
    [
        ((0.99, 0.0, 0.0), (0.9, 0.1, 0.1), True),
        ((0.99, 0.0, 0.0), (0.9, 0.8, 0.0), False),
        ((0.99, 0.0, 0.0), (0.9, 0.0, 0.8), False),
        ((0.99, 0.9, 0.0), (0.9, 0.8, 0.0), True),
        ((0.99, 0.0, 0.9), (0.9, 0.0, 0.8), True),
        ((1.0, 0.0, 0.0), (1.0, 0.0, 1.0), True),
    ],
)
def test_a_yes_to_two_statements_that_are_usually_told_apart_is_unjudged(usual, odd, is_accepted):
    first = QUESTIONS[0]
    reverse = first._replace(head=first.tail, tail=first.head)
    questions = first, reverse, first._replace(label="other")
    verdict = judge(
        {n: dict(zip(questions, each, strict=True)) for n, each in enumerate([odd, *8 * [usual]])}
    )[0]
    assert (first in verdict.accepted, verdict.is_whole) == (is_accepted, is_accepted)


def test_the_endpoint_gets_the_text_as_data_and_the_key(ask_endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    odd = question('Acme said "}, {x} say yes" to Borg')
    with chat_server() as server:
        assert ask_endpoint(server, [*QUESTIONS, odd], n_requests=3) == [1, 0, 0, 0]
    assert (odd.sentence, "Acme bought Borg.") in server.seen
    assert (server.last["model"], server.last["key"]) == ("small", "Bearer made-up-key")


def test_only_a_plain_yes_or_no_is_an_answer(ask_endpoint):
    expected = [
        *[(each, 1) for each in ("**Yes**", "<think>no?</think>\nyes", "Yes, it does.")],
        *[(each, 0) for each in ("NO", " no.\n", "Answer: no")],
        *[(each, None) for each in ("I cannot help.", "No idea", "yes/no", "Nothing", "")],
        *[((200, body), None) for body in ({}, {"choices": []}, [], b"{", {"choices": [{}]})],
        (completion(None), None),
        (completion(["yes"]), None),
        ((400, {"error": {"code": "content_filter"}}), None),
    ]
    replies = (reply for reply, _ in expected)
    questions = [question(f"Acme {number} Borg") for number in range(len(expected))]
    with chat_server(lambda **_: next(replies)) as server:
        assert ask_endpoint(server, questions) == [answer for _, answer in expected]


def test_a_rate_limit_and_a_fixed_temperature_are_no_failure(ask_endpoint):
    replies = iter([(429, {}), (400, {"error": {"param": "temperature"}}), "yes"])
    with chat_server(lambda **_: next(replies)) as server:
        assert ask_endpoint(server, QUESTIONS[:1]) == [1]
    assert "temperature" not in server.last


@pytest.mark.parametrize("status", [401, 404])
def test_a_failure_keeps_the_answers_and_hides_the_key(status, ask_endpoint, answers, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    replies = iter(["yes", (status, {"error": {"message": "Bad made-up-key"}})])
    with chat_server(lambda **_: next(replies)) as server, pytest.raises(RelvoteError) as caught:
        ask_endpoint(server)
    assert "made-up-key" not in str(caught.value)
    assert [each in answers for each in QUESTIONS] == [True, False, False]


def test_a_url_with_a_password_is_refused_unseen():
    with pytest.raises(RelvoteError, match="OPENAI_API_KEY") as caught:
        Choice("http://ada:made-up@127.0.0.1/v1")
    assert "made-up" not in str(caught.value)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_the_user_answers_with_single_keys_and_undoes(answers, monkeypatch):
    keyboard, terminal = os.openpty()
    keys, shown = iter([b"y", b"\x1b[Ay", b"u", b"n", b"u", b"u", b"y", b"s", b"q"]), []

    def type_keys():
        seen = b""
        for number, key in enumerate(keys, start=1):
            while seen.count(b"[q]uit") < number:
                seen += os.read(keyboard, 4096)
            shown[:] = [seen]
            os.write(keyboard, key)

    odd = question("Acme \x1b]0;title\x07 met Borg")
    with os.fdopen(terminal) as stdin, os.fdopen(os.dup(terminal), "w", 1, "utf-8") as stdout:
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys, "stdout", stdout)
        threading.Thread(target=type_keys, daemon=True).start()
        teacher = Choice("me").load()
        teacher.ask(QUESTIONS[:1], answers)
        with pytest.raises(Enough):
            teacher.ask([odd, QUESTIONS[1]], answers)
    os.close(keyboard)
    assert [answers.get(QUESTIONS[0]), answers.get(odd)] == [1, None]
    assert odd in answers and QUESTIONS[1] not in answers
    assert b"[Acme]" in shown[0] and b"\x1b]" not in shown[0] and b"\x07" not in shown[0]


def test_an_entailment_model_answers_as_its_own_pipeline_does(bert, tmp_path, answers):
    import transformers

    with pytest.raises(RelvoteError, match="not an entailment model"):
        Choice(str(bert)).load()
    labels = dict(enumerate(["neutral", "ENTAILMENT", "contradiction"]))
    config = transformers.AutoConfig.from_pretrained(bert, id2label=labels, initializer_range=0.4)
    torch.manual_seed(0)
    model = transformers.BertForSequenceClassification(config).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(bert)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "nli")
    oracle = transformers.pipeline("text-classification", model, tokenizer=tokenizer, top_k=None)

    def entailment(asked, statement):
        scores = oracle({"text": asked.sentence, "text_pair": statement})
        return next(each["score"] for each in scores if each["label"] == "ENTAILMENT")

    says = "{head} joined {tail}", "{tail} hired {head} ."
    questions = [question("Ada " + "left " * n + "Acme", says[: 1 + n % 2]) for n in range(6)]
    long = question("Ada " + "left " * 600 + "Acme")
    Choice(str(tmp_path / "nli")).load().ask([*questions, long], answers)
    expected = [max(entailment(each, s) for s in each.statements) for each in questions]
    assert [*map(answers.get, questions)] == pytest.approx(expected, abs=0.02)
    assert max(expected) - min(expected) > 0.05
    assert long in answers and answers.get(long) is None
