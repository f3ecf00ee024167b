"""GUM, GAP and KnowledgeNet as texts whose anaphors have known entities."""

import csv
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spacy_relvote.facts.discourse import PRONOUN_CLASSES

# The genres whose licences allow commercial use.
_GENRES = "academic", "bio", "court", "interview", "news", "voyage"
_LABELS = {"person": "PERSON", "organization": "ORG", "place": "GPE"}
_BRACKET = re.compile(r"\(([^()]+)(\))?|(\d+)\)")
_LINK = re.compile(r'<span id="(subject|object)"><a href="([^"]+)"')
_NAME_PARTS = {"flat", "compound", "amod", "nmod", "case", "cc", "conj", "nummod", "punct"}


class Marked(NamedTuple):
    """Characters of a text. `entity` is None for a pronoun that refers to nothing."""

    start: int
    end: int
    entity: str | None
    label: str = ""


@dataclass
class Text:
    """`heads` has the head words of the mentions. If not `is_whole`, it has only some of them."""

    text: str
    anaphors: list[Marked]
    heads: list[Marked]
    names: list[Marked] = field(default_factory=list)
    is_whole: bool = False
    genre: str = ""


class _Word(NamedTuple):
    start: int
    end: int
    tag: str
    head: int
    relation: str


def read_gum(folder: Path, *splits: str) -> Iterator[Text]:
    """The anaphors are all third-person pronouns, and the nouns for people, bodies and places."""
    page = (folder / "splits.md").read_text("utf-8")
    sections = dict(re.findall(r"## (\w+)\n(.*?)(?=##|\Z)", page, re.DOTALL))
    wanted = {name for split in splits for name in re.findall(r"GUM_\w+", sections[split])}
    for path in sorted(folder.glob("dep/*.conllu")):
        if path.stem in wanted and (genre := path.stem.split("_")[1]) in _GENRES:
            yield _read_gum_document(path.read_text("utf-8"), genre)


def _read_gum_document(conllu: str, genre: str) -> Text:
    text, words, mentions = _parse_conllu(conllu)
    found = Text(text, [], [], is_whole=True, genre=genre)
    pronouns = {}
    for first, last, entity, kind in mentions:
        own = range(first, last + 1)
        head = next(i for i in own if words[i].head not in own and words[i].tag != "PUNCT")
        word, label = words[head], _LABELS.get(kind, "")
        # The head of "Anna and Boris" is Anna, who has a mention of her own.
        if any(words[i].head == head and words[i].relation == "conj" for i in own):
            continue
        found.heads.append(Marked(word.start, word.end, entity))
        if word.tag == "PROPN":
            start, end = _trim_name(text, words, own, head)
            found.names.append(
                Marked(start, end, entity, label or "DATE" * (kind == "time") or "MISC")
            )
        elif word.tag == "NOUN" and label and words[first].tag in ("DET", "PRON"):
            found.anaphors.append(Marked(words[first].start, word.end, entity, label))
        elif first == last:
            pronouns[first] = entity, label
    for number, word in enumerate(words):
        if text[word.start : word.end].lower() in PRONOUN_CLASSES and word.tag == "PRON":
            found.anaphors.append(Marked(word.start, word.end, *pronouns.get(number, (None, ""))))
    return found


def _parse_conllu(conllu: str) -> tuple[str, list[_Word], list[tuple[int, int, str, str]]]:
    text, words, mentions = "", list[_Word](), []
    opened = defaultdict(list)
    base = glued_until = 0
    for line in conllu.splitlines():
        if line == "# newpar" and text:
            text = text.rstrip() + "\n\n"
        elif not line:
            base, glued_until = len(words), 0
        elif line[0].isdigit():
            number, form, _, tag, _, _, head, relation, _, notes = line.split("\t")
            if "-" in number:
                glued_until = int(number.split("-")[1])
            if not number.isdigit():
                continue
            entities = re.search(r"Entity=([^|]+)", notes)
            for opening, is_single, closing in _BRACKET.findall(entities[1] if entities else ""):
                if opening:
                    entity, kind, *_ = opening.split("-")
                    opened[entity].append((len(words), kind))
                if is_single or closing:
                    first, kind = opened[closing or entity].pop()
                    mentions.append((first, len(words), closing or entity, kind))
            parent = base + int(head) - 1 if int(head) else -1
            words.append(_Word(len(text), len(text + form), tag, parent, relation))
            is_glued = "SpaceAfter=No" in notes or int(number) < glued_until
            text += form + " " * (not is_glued)
    return text, words, mentions


def _trim_name(text: str, words: list[_Word], own: range, head: int) -> tuple[int, int]:
    """The words with capitals around the head, as a recogniser would mark them."""

    def is_part(i: int) -> bool:
        form = text[words[i].start : words[i].end]
        is_name = form[0].isupper() or form in ("of", "-", "de", "van", "von")
        return i in own and is_name and words[i].relation in _NAME_PARTS

    first = last = head
    while is_part(first - 1):
        first -= 1
    while last + 1 in own and is_part(last + 1):
        last += 1
    while last > head and not text[words[last].start].isupper():
        last -= 1
    return words[first].start, words[last].end


def read_gap(path: Path) -> Iterator[Text]:
    """Only the snippets where one of the two names is right."""
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):

            def mark(column: str, entity: str, row: dict[str, str] = row) -> Marked:
                start = int(row[f"{column}-offset"])
                return Marked(start, start + len(row[column]), entity, "PERSON")

            names = [mark(column, column) for column in "AB"]
            for right in (column for column in "AB" if row[f"{column}-coref"] == "TRUE"):
                yield Text(row["Text"], [mark("Pronoun", right)], names, names)


def read_knowledgenet(path: Path, folds: str) -> Iterator[Text]:
    """Each document's passages, with the pronouns that are linked to the same item as a name.

    A document with "It" comes again with "The company" in its place.
    """
    with zipfile.ZipFile(path) as archive:
        page = archive.read("human_readable-v10-notest.html").decode()
    documents = defaultdict(lambda: defaultdict(set))
    for row in re.findall(r"<tr.*?</tr>", page, re.DOTALL):
        cells = re.findall(r"<td[^>]*>(.*?)</td>", row, re.DOTALL)
        if cells and cells[0] in folds:
            _, document, start, _, *offsets, _, markup = cells
            passage = re.sub(r"</?(p|span|a)\b[^>]*>", "", markup)[1:]
            links = documents[document][int(start), passage]
            for role, item in _LINK.findall(markup):
                first, last = offsets[:2] if role == "subject" else offsets[2:]
                links.add((int(first) - int(start), int(last) - int(start), item))
    for passages in documents.values():
        plain, described = (_join_passages(passages, each) for each in ("It", "The company"))
        if plain.anaphors:
            yield from [plain] if plain.text == described.text else [plain, described]


def _join_passages(passages: dict[tuple[int, str], set], opening: str) -> Text:
    text, anaphors, heads = "", [], []
    for (_, passage), links in sorted(passages.items()):
        shift = 0
        if passage.startswith("It ") and any(link[:2] == (0, 2) for link in links):
            passage, shift = opening + passage[2:], len(opening) - 2
        for start, end, item in sorted(links):
            start, end = start + shift * (start > 0), end + shift
            word = passage[start:end].lower()
            is_anaphor = word in PRONOUN_CLASSES or word == "the company"
            label = "PERSON" if PRONOUN_CLASSES.get(word) in ("male", "female") else "ORG"
            marked = Marked(len(text) + start, len(text) + end, item, label)
            (anaphors if is_anaphor else heads).append(marked)
        text += f"{passage} "
    named = {head.entity for head in heads}
    return Text(text, [each for each in anaphors if each.entity in named], heads)
