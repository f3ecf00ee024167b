"""The model-labelled corpus: the patterns of sentences.txt, filled from names.yml."""

import calendar
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

import srsly

from .facts import Extent, Fact, Passage

_FOLDER = Path(__file__).parent
_CHOICE = re.compile(r"\[([^][]*)\]")
_SLOT = re.compile(r"\b([A-Z]\d)\b")
_FEWEST_FILLINGS, _MOST_FILLINGS = 10, 24
# The share of sentences that get an opening, and likewise an ending.
_FRAMED = 0.3


class Names:
    def __init__(self, random: Random) -> None:
        self._random = random
        data = srsly.read_yaml(_FOLDER / "names.yml")
        self._places = [row.split(", ") for row in data.pop("places")]
        self.openings, self.endings = data.pop("openings"), data.pop("endings")
        self._lists = {name: words.split(", ") for name, words in data.items()}

    def fill(self, slots: list[str]) -> dict[str, str]:
        """Different slots get different names."""
        rows = self._random.sample(self._places, 9)
        names: dict[str, str] = {}
        for slot in dict.fromkeys(slots):
            kind, row = slot[0], rows[int(slot[1])]
            name = row["CRKN".index(kind)] if kind in "CRKN" else self.draw(kind)
            if name in names.values():
                return self.fill(slots)
            names[slot] = name
        return names

    def draw(self, kind: str) -> str:
        random, pick = self._random, self._pick
        given = pick({"M": "men", "F": "women"}.get(kind) or random.choice(["men", "women"]))
        surname, city = pick("surnames"), random.choice(self._places)[0]
        year, month, day = random.randint(1890, 2022), random.randint(1, 12), random.randint(1, 28)
        name, month_name = f"{given} {surname}", calendar.month_name[month]
        people = [name] * 5 + [f"{given} {random.choice('ABDEJLMRW')}. {surname}", surname]
        stem = random.choice([pick("company_stems"), surname])
        scope = random.choice(["National", "American", "International", "Federal"])
        options = {
            **dict.fromkeys("PMF", people),
            "G": [given],
            "O": [pick("companies"), f"{stem} {pick('company_ends')}"],
            "A": [pick("agencies"), f"the {scope} {pick('agency_subjects')} {pick('agency_ends')}"],
            "U": [pick("schools"), f"the University of {city}", f"{surname} College"],
            "Q": [pick("media")],
            "V": [f"{stem} {pick('venue_ends')}"],
            "J": [pick("jobs")],
            "Y": [str(year)],
            "D": [f"{month_name} {day}, {year}", f"{day} {month_name} {year}"],
            "W": list(calendar.day_name),
        }
        return random.choice(options[kind])

    def _pick(self, name: str) -> str:
        return self._random.choice(self._lists[name])


def read(seed: int = 0) -> Iterator[Passage]:
    random = Random(seed)
    names = Names(random)
    for line in (_FOLDER / "sentences.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            pattern, facts = line.split(" =>")
            for _ in range(min(_FEWEST_FILLINGS + pattern.count("|"), _MOST_FILLINGS)):
                yield _fill(pattern, facts, names, random)


def _fill(pattern: str, facts: str, names: Names, random: Random) -> Passage:
    chosen = pattern
    while _CHOICE.search(chosen):
        chosen = _CHOICE.sub(lambda match: random.choice(match[1].split("|")), chosen)
    if random.random() < _FRAMED and not chosen.startswith('"'):
        first = chosen[0] if _SLOT.match(chosen) else chosen[0].lower()
        chosen = random.choice(names.openings) + first + chosen[1:]
    if random.random() < _FRAMED and chosen.endswith("."):
        chosen = chosen[:-1] + random.choice(names.endings)
    pieces = _SLOT.split(chosen)
    filled, text, extents = names.fill(pieces[1::2]), pieces[0], dict[str, Extent]()
    for slot, after in zip(pieces[1::2], pieces[2::2], strict=True):
        name = filled[slot]
        is_modifier = re.match(r"-| (?!of|and|in|was|is|has)[A-Z]| (spokes|official|chief)", after)
        if is_modifier or text.lower().endswith(("the ", "a ", "former ", "based ")):
            name = name.removeprefix("the ")
        if name[0] in "AEIO" and text.lower().endswith(" a "):
            text = text[:-1] + "n "
        extents[slot] = len(text), len(text) + len(name)
        text += name + (after.removeprefix(".") if name.endswith(".") else after)

    stated = [fact.split() for fact in facts.split(",") if fact.strip()]
    for chain in re.findall(r"\b[CR](\d)((?:, [RK]\1)+)", chosen):
        places = [slot for slot in (f"{kind}{chain[0]}" for kind in "CRK") if slot in extents]
        stated += [[place, "located_in", *places[n + 1 :]] for n, place in enumerate(places)]
    passage = Passage(text[0].upper() + text[1:], group="")
    for head, label, *tails in stated:
        for tail in (tail for tail in tails if {head, tail} <= extents.keys()):
            if label == "unjudged":
                passage.unjudged.append((extents[head], extents[tail]))
            else:
                passage.facts.append(Fact(extents[head], label, extents[tail]))
    return passage
