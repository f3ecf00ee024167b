"""The layout of SemEval-2010 Task 8: a sentence with two tagged nominals, then its label."""

import re
from collections.abc import Hashable, Iterator

from ...annotation.relations import NO_RELATION
from ..draft import Draft, DraftRelation, Mention
from ..record import error_context
from ..sources import Source

HINT = "Every sentence's label says that its pair is unrelated."

_SENTENCE = re.compile(r'(?P<id>\S+)\s+"(?P<text>.*)"')
_TAG = re.compile(r"(</?e[12]>)")
_LABEL = re.compile(r"(?P<label>.+?)\s*(\(\s*e(?P<head>[12])\s*,\s*e(?!(?P=head))[12]\s*\))?")
_UNRELATED = ("Other", "NA", NO_RELATION)


def recognises(source: Source) -> bool:
    first_line = source.read_start().lstrip().partition("\n")[0]
    return "<e1>" in first_line and not first_line.startswith(("{", "["))


def read(source: Source) -> Iterator[tuple[str, Draft]]:
    lines = (
        (number, line.strip())
        for number, line in enumerate(source.read_text().split("\n"), start=1)
        if line.strip() and not line.lstrip().startswith("Comment:")
    )
    for number, sentence in lines:
        _, label = next(lines, (0, ""))
        with error_context(place := f"{source.name}, line {number}"):
            draft = _parse(sentence, label)
        yield place, draft


def link_pair(e1: Hashable, e2: Hashable, name: str) -> DraftRelation:
    """The link that a label such as `Cause-Effect(e2,e1)` means. By default it runs from e1."""
    if (label := _LABEL.fullmatch(name.strip())) is None:
        return DraftRelation(e1, e2, None)
    if re.search(r"\(\s*e\d", label["label"]):
        raise ValueError(f"the label {name!r} must end in (e1,e2) or (e2,e1)")
    head, tail = (e2, e1) if label["head"] == "2" else (e1, e2)
    return DraftRelation(
        head, tail, NO_RELATION if label["label"] in _UNRELATED else label["label"]
    )


def _parse(sentence_line: str, label_line: str) -> Draft:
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

    if not label_line or _TAG.search(label_line):
        raise ValueError(
            "no label follows the sentence; SemEval's test labels are in TEST_FILE_FULL.TXT"
        )
    return Draft(
        text,
        [Mention(e, [(offsets[f"<{e}>"], offsets[f"</{e}>"])], None) for e in ("e1", "e2")],
        [link_pair("e1", "e2", label_line)],
        sentences=[(0, len(text))],
        fields={"id": sentence["id"]},
        offsets="exact",
        is_strict=True,
    )
