"""The user as the teacher, who answers with single keys."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import typer

from ..questions import Answers, Enough, Question

_ANSWERS = {"y": 1.0, "Y": 1.0, "n": 0.0, "N": 0.0, "s": None}
_WORDS = {1.0: "yes", 0.0: "no", None: "skipped"}
# The last two are Ctrl-D and the end of the input.
_UNDO, _QUIT = ("u", "\x7f", "\b"), ("q", "\x04", "")
_KEYS = "[y]es  [n]o  [s]kip  [u]ndo  [q]uit and train"


class Terminal:
    round_size = 40

    def __init__(self) -> None:
        self._history: list[Question] = []

    def ask(self, questions: Sequence[Question], answers: Answers) -> None:
        waiting = [*reversed(questions)]
        with _reading_keys() as read_key:
            while waiting:
                answers.bar.write(f"\n{_show(waiting[-1])}\n{_KEYS}")
                while (key := read_key()) not in (*_ANSWERS, *_QUIT, *_UNDO):
                    pass
                if key in _QUIT:
                    raise Enough
                if key in _ANSWERS:
                    self._history.append(question := waiting.pop())
                    answers[question] = _ANSWERS[key]
                    answers.bar.write(_WORDS[_ANSWERS[key]])
                elif self._history:
                    waiting.append(question := self._history.pop())
                    del answers[question]
                    answers.bar.write("undone")


def _show(question: Question) -> str:
    """The sentence with the pair in brackets, and the statements under it."""
    text, (head, tail) = question.sentence, (question.head, question.tail)
    parts, done = [], 0
    for start, end in sorted([head, tail]):
        # Where spans nest, the outer one is marked.
        if start >= done:
            name = typer.style(f"[{_plain(text[start:end])}]", fg="cyan", bold=True)
            parts += [_plain(text[done:start]), name]
            done = end
    sentence = " ".join("".join([*parts, _plain(text[done:])]).split())
    statements = "\n  or ".join(map(_plain, question.statements))
    return f"{sentence}\n  {typer.style(statements, bold=True)}"


def _plain(text: str) -> str:
    """Without the characters that would steer the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


@contextmanager
def _reading_keys() -> Iterator[Callable[[], str]]:
    if not sys.stdin.isatty():
        yield lambda: sys.stdin.read(1)
    elif sys.platform == "win32":
        yield typer.getchar
    else:
        import termios
        import tty

        # This also drops the keys that were pressed before the question could be seen.
        mode = tty.setcbreak(sys.stdin)
        try:
            yield lambda: os.read(sys.stdin.fileno(), 1).decode("latin-1")
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, mode)
