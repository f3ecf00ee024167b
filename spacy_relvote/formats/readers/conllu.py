"""flair's CoNLL-U Plus: a token a row with BIO tags, and a sentence's relations in a comment."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from ...annotation.relations import NO_RELATION
from ..draft import Draft, DraftRelation, try_reading
from ..fields import name_key
from ..labels import link_pair
from ..lines import find_fault, number_lines, read_pieces
from ..offsets import compose
from ..record import Extent
from ..settings import Ambiguity, Settings
from ..sources import Source

HINT = "flair has them in comments such as '# relations = 1;2;4;4;works_for'."
ROLES = ("text", "type")

_COMMENT = re.compile(r"#\s*(?P<key>[\w.]+)\s*=(?P<value>.*)")
_SIGN = re.compile(r"^#\s*(global\.columns\s*=|relations\s*=\s*\d+;)", re.MULTILINE | re.IGNORECASE)
_RELATION = re.compile(r"\s*(\d+)\s*;\s*(\d+)\s*;\s*(\d+)\s*;\s*(\d+)\s*;(.*)")
_TAG = re.compile(r"(?P<prefix>[BIESLU])-(?P<type>.+)")
_WORD_NAMES = ("form", "text", "token", "word")
_TAG_NAME = re.compile(
    r"(\w+:)?(ner?|entity|entities|namedentity)([-_]?(tags?|\d+))?", re.IGNORECASE
)
# What flair writes, for a file that does not name its columns.
_COLUMNS = ("id", "form", "ner")
# What to add to a relation's first and last number to get a slice: by flair's rule, then others.
_COUNTINGS = {"inclusive": ((-1, 0), (0, 1)), "exclusive": ((-1, -1), (0, 0))}


def recognises(source: Source) -> bool:
    return _SIGN.search(source.read_start()) is not None


def read(source: Source) -> Iterator[tuple[str, Draft]]:
    columns: Sequence[str] = _COLUMNS
    for number, lines in _read_sentences(source):
        comments = {c["key"].lower(): c["value"].strip() for c in map(_COMMENT.match, lines) if c}
        columns = comments.get("global.columns", "").split() or columns
        if comments.get("relations") or not all(map(_is_comment, lines)):
            parse = partial(_parse, lines, comments, columns, source.settings)
            yield from try_reading(f"{source.name}, line {number}", parse)


def _read_sentences(source: Source) -> Iterator[tuple[int, list[str]]]:
    """A sentence ends where comments begin, or at a blank line unless its numbers go on."""
    start, lines, is_after_blank = 0, list[str](), False
    with source.open_text() as file:
        for number, line in number_lines(read_pieces(file)):
            line = line.lstrip("\ufeff").strip()
            if line and lines and not _is_comment(lines[-1]):
                ids = [each.split()[0] for each in (lines[-1], line)]
                goes_on = ids[0].isdecimal() and len(ids[0]) < 9 and str(int(ids[0]) + 1) == ids[1]
                if _COMMENT.match(line) or (is_after_blank and not goes_on):
                    yield start, lines
                    lines = []
            is_after_blank = not line
            if line:
                start = start if lines else number
                lines.append(line)
    if lines:
        yield start, lines


def _is_comment(line: str) -> bool:
    """Where there is no id column, a row may start with a hashtag."""
    return line.startswith("#") and ("\t" not in line or line.startswith("# ") or "=" in line)


def _parse(
    lines: list[str], comments: dict[str, str], columns: Sequence[str], settings: Settings
) -> Iterator[Draft]:
    if fault := find_fault("".join(lines), settings.encoding):
        raise ValueError(fault)
    word_column, tag_columns = _find_columns(columns, settings)
    rows = [line.split("\t" if "\t" in line else None) for line in lines if not _is_comment(line)]
    if name_key(columns[0]) == "id":
        # A multiword token and an empty node are not counted.
        rows = [row for row in rows if not re.fullmatch(r"\d+[-.]\d+", row[0])]
    if not rows or any(len(row) != len(columns) for row in rows):
        raise ValueError(
            f"each token needs a row with the columns {' '.join(columns)}; if the file has others, "
            "name them in a first line such as '# global.columns = id form upos ner'"
        )
    draft = _to_draft([row[word_column] for row in rows], comments.get("text", ""))
    draft.fields = {"id": comments.get("sentence_id") or comments.get("sent_id")}
    keys: dict[Extent, str] = {}
    for column in tag_columns:
        for start, end, label in _read_tags([row[column].strip() for row in rows]):
            key = f"{columns[column]} {start + 1}-{end}"
            draft.add_words(key, start, end, label)
            keys.setdefault((start, end), key)
    _add_relations(draft, comments.get("relations", ""), keys, settings.ends)
    yield draft


def _find_columns(columns: Sequence[str], settings: Settings) -> tuple[int, list[int]]:
    def named(role: str) -> list[int]:
        wanted = [name_key(each) for each in settings.fields[role].split("+")]
        return [number for number, name in enumerate(columns) if name_key(name) in wanted]

    words = [n for n, name in enumerate(columns) if name_key(name) in _WORD_NAMES]
    tags = [n for n, name in enumerate(columns) if _TAG_NAME.fullmatch(name)]
    found = {
        r: named(r) if r in settings.fields else n for r, n in (("text", words), ("type", tags))
    }
    for role, numbers in found.items():
        if not numbers:
            content = "tokens" if role == "text" else "tags of the entities"
            raise Ambiguity(
                f"none of the columns {' '.join(columns)} is known to hold the {content}. Name it "
                f"with --fields {role}=NAME"
            )
    return found["text"][0], found["type"]


def _to_draft(words: list[str], text: str) -> Draft:
    """The sentence is spaced as in its `# text` comment, if that has the same characters."""
    tokens, end, text = [], 0, compose(text)
    for word in map(compose, words):
        start = text.find(word, end)
        if start < 0 or text[end:start].strip():
            return Draft.of_words([words])
        tokens.append((start, end := start + len(word)))
    return Draft(text, tokens=tokens, sentences=[(0, len(text))], offsets="exact")


def _read_tags(tags: list[str]) -> Iterator[tuple[int, int, str]]:
    """The spans of tags in the schemes IOB, BIOES or BILOU. A bare type counts as inside."""
    start, label = 0, None
    for number, tag in enumerate([*tags, "O"]):
        found = _TAG.fullmatch(tag)
        prefix, kind = found.groups() if found else ("I", None if tag in ("O", "_", "") else tag)
        if kind != label or prefix in "BSU":
            if label is not None:
                yield start, number, label
            start, label = number, kind
        if label is not None and prefix in "ESLU":
            yield start, number + 1, label
            label = None


def _add_relations(draft: Draft, listed: str, keys: dict[Extent, str], ends: str | None) -> None:
    relations = []
    for number, each in enumerate(filter(str.strip, listed.split("|")), start=1):
        if found := _RELATION.fullmatch(each):
            a, b, c, d = map(int, found.groups()[:4])
            relations.append(([(a, b), (c, d)], found[5].strip()))
        elif each.strip() != "_":
            reason = "it is not four numbers and a label, parted by semicolons"
            draft.links.append(DraftRelation(number, number, None, loss=reason))
    arguments = [each for pair, _ in relations for each in pair]
    countings = [each for name, own in _COUNTINGS.items() if ends in (None, name) for each in own]
    fitting = (c for c in countings if all((a + c[0], b + c[1]) in keys for a, b in arguments))
    shift = next(fitting, countings[0])
    for pair, label in relations:
        extents = [(first + shift[0], last + shift[1]) for first, last in pair]
        for start, end in extents:
            if (start, end) not in keys:
                key = keys[start, end] = f"tokens {start + 1}-{end}"
                draft.add_words(key, start, end, None).repair = "only a relation lists it"
        link = link_pair(keys[extents[0]], keys[extents[1]], NO_RELATION if label == "O" else label)
        if shift != countings[0]:
            link.repair = "its numbers were moved by one, which puts them on the tagged spans"
        draft.links.append(link)
