"""The layout of SemEval-2010 Task 8: a sentence with two tagged nominals, then its label."""

import re
from collections.abc import Iterator

from ..relations import NO_RELATION
from .record import Record, RelationRecord, SpanRecord, reading

_SENTENCE = re.compile(r'(?P<id>\S+)\s+"(?P<text>.*)"')
_TAG = re.compile(r"(</?e[12]>)")
_LABEL = re.compile(r"(?P<label>.+?)\s*(\(\s*e(?P<head>[12])\s*,\s*e(?!(?P=head))[12]\s*\))?")


def recognises(text: str) -> bool:
    first_line = text.lstrip().partition("\n")[0]
    return "<e1>" in first_line and not first_line.startswith(("{", "["))


def read(text: str, source: str) -> Iterator[Record]:
    lines = (
        (number, line.strip())
        for number, line in enumerate(text.split("\n"), start=1)
        if line.strip() and not line.lstrip().startswith("Comment:")
    )
    for number, sentence in lines:
        _, label = next(lines, (0, ""))
        with reading(f"{source}, line {number}"):
            yield _parse(sentence, label)


def _parse(sentence_line: str, label_line: str) -> Record:
    sentence = _SENTENCE.fullmatch(sentence_line)
    if sentence is None:
        raise ValueError(f"expected an id and a sentence in quotes, not {sentence_line[:40]!r}")
    pieces = _TAG.split(sentence["text"])
    if sorted(pieces[1::2]) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise ValueError("the sentence needs one <e1>...</e1> and one <e2>...</e2>")
    text, offsets = pieces[0], {}
    for tag, words in zip(pieces[1::2], pieces[2::2], strict=True):
        offsets[tag] = len(text)
        text += words

    label = _LABEL.fullmatch(label_line)
    if label is None or _TAG.search(label_line):
        raise ValueError(
            "no label follows the sentence; SemEval's test labels are in TEST_FILE_FULL.TXT"
        )
    if re.search(r"\(\s*e\d", label["label"]):
        raise ValueError(f"the label {label_line!r} must end in (e1,e2) or (e2,e1)")
    head = int(label["head"] or 1) - 1
    related = label["label"] not in ("Other", NO_RELATION)
    return Record(
        id=sentence["id"],
        text=text,
        spans=[SpanRecord(start=offsets[f"<e{n}>"], end=offsets[f"</e{n}>"]) for n in (1, 2)],
        relations=[RelationRecord(head=head, tail=1 - head, label=label["label"])] * related,
        sentences=[(0, len(text))],
    )
