"""PubTator: a document's title and abstract, then a line for each mention and each fact."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from ...errors import RelvoteError
from ..draft import Draft, DraftRelation, Mention, try_reading
from ..lines import describe_undecoded, find_undecoded
from ..sources import Source
from .concepts import add_facts, add_mention, settle_ids, split_ids

HINT = "In PubTator they are lines of a document's id, a label and two ids, with tabs between."

_PASSAGE = re.compile(r"(?P<id>[^\s|]+)\|(?P<kind>[^\W\d][\w-]*)\|(?P<text>.*)")
_TITLE = re.compile(r"^[^\s|]+\|t\|", re.MULTILINE)


def recognises(source: Source) -> bool:
    return bool(_TITLE.search("\n".join(source.read_start().lstrip().split("\n")[:5])))


def read(source: Source) -> Iterator[tuple[str, Draft]]:
    with source.open_text() as file:
        numbered = ((n, line.lstrip("\ufeff ").rstrip("\r\n")) for n, line in enumerate(file, 1))
        lines = ((n, line) for n, line in numbered if line.strip() and not line.startswith("#"))
        n_titles = 0

        def count_titles(line: tuple[int, str]) -> int:
            nonlocal n_titles
            return (n_titles := n_titles + bool(_TITLE.match(line[1])))

        for _, group in groupby(lines, count_titles):
            own = [*group]
            place = f"{source.name}, line {own[0][0]}"
            yield from try_reading(place, partial(_read_document, own, source.settings.encoding))


def _read_document(lines: Sequence[tuple[int, str]], encoding: str | None) -> Iterator[Draft]:
    if not (title := _PASSAGE.fullmatch(lines[0][1])):
        raise RelvoteError(f"expected a title such as '101|t|Text', not {lines[0][1][:40]!r}")
    draft = Draft("", fields={"id": title["id"]}, facts=[], may_be_unordered=True)
    passages = []
    for number, line in lines:
        if find_undecoded(line) is not None:
            raise RelvoteError(describe_undecoded(encoding))
        passage, columns = _PASSAGE.fullmatch(line), line.rstrip().split("\t")
        if not passage and len(columns) < 4:
            raise RelvoteError(
                f"line {number} is not a passage, a mention or a fact: {line[:40]!r}. Separate "
                "the columns with tabs, and keep an abstract on one line"
            )
        if (id := passage["id"] if passage else columns[0].strip()) != title["id"]:
            raise RelvoteError(
                f"line {number} belongs to {id!r}, but follows the title of {title['id']!r}"
            )
        if passage:
            passages.append(passage["text"].rstrip("\t"))
        else:
            _add_line(draft, number, [each.strip() for each in columns[1:]])
    draft.text = " ".join(passages).rstrip()
    settle_ids(draft)
    yield draft


def _add_line(draft: Draft, number: int, columns: Sequence[str]) -> None:
    if columns[0].isdecimal() and columns[1].isdecimal():
        start, end, quote, label, ids = [*columns, "", ""][:5]
        mention = Mention(f"on line {number}", [(int(start), int(end))], label, quote or None)
        add_mention(draft, mention, split_ids(ids))
        return
    if len(columns) > 3 and columns[0].lstrip("-").isdecimal():
        raise RelvoteError(f"the offsets on line {number} are {columns[0]!r} and {columns[1]!r}")
    label, head, tail, *others = columns
    add_facts(draft, DraftRelation(head, tail, label))
    # BioRED says there whether the fact is new.
    if any(others):
        draft.other_losses.append((f"line {number}", "a fact's further columns are not read"))
