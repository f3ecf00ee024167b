"""The layout of SemEval-2010 Task 8: a sentence with two tagged nominals, then its label."""

import re
from collections.abc import Iterator
from functools import partial

from ..draft import Draft, Mention, try_reading
from ..labels import link_pair
from ..lines import find_fault, number_lines, read_pieces
from ..record import Extent
from ..sources import Source

HINT = "Every sentence's label says that its pair is unrelated."

_SENTENCE = re.compile(r'(?P<id>\S+)(\s+"(?P<quoted>.*)"|\t(?P<text>[^"].*))')
# Other corpora write [E1] for <e1>, or name the two ends.
_NAME = r"e[12]|subj|obj|head|tail"
_TAG = re.compile(rf"(</?(?:{_NAME})>|\[/?(?:{_NAME})\])", re.IGNORECASE)
_ENDS = {"subj": "e1", "head": "e1", "obj": "e2", "tail": "e2"}
_REMARKS = ("comment:", "# ", "```")


def recognises(source: Source) -> bool:
    lines = (line.strip() for line in source.read_start().split("\n"))
    first = next((line for line in lines if line and not line.lower().startswith(_REMARKS)), "")
    return (
        "<e1>" in first.lower() and not first.startswith(("{", "[")) and not source.settings.fields
    )


def read(source: Source) -> Iterator[tuple[str, Draft]]:
    for number, lines in _read_records(source):
        parse = partial(_parse, lines, source.settings.encoding)
        yield from try_reading(f"{source.name}, line {number}", parse)


def has_tags(text: str) -> bool:
    return ("</" in text or "[/" in text) and len(_TAG.findall(text)) > 2


def read_tags(tagged: str) -> tuple[str, list[Extent]]:
    """The text without its tags, and where the two nominals are in it."""
    pieces = _TAG.split(tagged)
    text, offsets = pieces[0], {}
    for tag, words in zip(pieces[1::2], pieces[2::2], strict=True):
        name = tag.strip("<>[]/").lower()
        offsets[_ENDS.get(name, name), "/" in tag] = len(text)
        text += words
    if len(offsets) != 4 or len(pieces) != 9:
        raise ValueError("the sentence needs one <e1>...</e1> and one <e2>...</e2>")
    extents = [(offsets[name, False], offsets[name, True]) for name in ("e1", "e2")]
    for number, (start, end) in enumerate(extents, start=1):
        if not text[start:end].strip():
            raise ValueError(f"its <e{number}> is empty")
    return text, extents


def _read_records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """A sentence with its label. A line that is missing spoils no other record."""
    start, record = 0, list[str]()
    with source.open_text() as file:
        for number, line in number_lines(read_pieces(file)):
            line = line.lstrip("\ufeff").strip()
            is_sentence = _TAG.search(line) is not None
            if not line or line.lower().startswith(_REMARKS):
                continue
            if record and (is_sentence or len(record) == 2):
                yield start, record
                record = []
            start = start if record else number
            record.append(line)
    if record:
        yield start, record


def _parse(lines: list[str], encoding: str | None) -> list[Draft]:
    if fault := find_fault("".join(lines), encoding):
        raise ValueError(fault)
    if (sentence := _SENTENCE.fullmatch(lines[0])) is None:
        raise ValueError(f"expected an id and a sentence in quotes, not {lines[0][:40]!r}")
    text, extents = read_tags(sentence["quoted"] or sentence["text"] or "")
    if len(lines) < 2:
        raise ValueError(
            "no label follows the sentence; SemEval's test labels are in TEST_FILE_FULL.TXT, and "
            "a table without a header takes --fields, such as label=1,text=2"
        )
    draft = Draft(
        text,
        [Mention(f"e{n}", [extent], None) for n, extent in enumerate(extents, start=1)],
        [link_pair("e1", "e2", lines[1])],
        sentences=[(0, len(text))],
        fields={"id": sentence["id"]},
        offsets="exact",
    )
    return [draft]
