"""Edited copies of labelled sentences, for two things that real text seldom shows.

One is a statement that is denied, rumoured or only planned. The other is a sentence of one clause,
with a relation or without.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from .facts import SYMMETRIC, Extent, Fact, Passage

# Each label's verbs: the base form, the third person, the past, and the participle in -ing.
_VERBS = {
    "acquired": "buy buys bought buying, acquire acquires acquired acquiring, "
    "purchase purchases purchased purchasing",
    "sued": "sue sues sued suing, file files filed filing",
    "invests_in": "invest invests invested investing, buy buys bought buying, "
    "acquire acquires acquired acquiring",
    "supplies": "supply supplies supplied supplying, provide provides provided providing",
    "partner_of": "partner partners partnered partnering, team teams teamed teaming",
    "competes_with": "compete competes competed competing",
    "makes": "make makes made making, manufacture manufactures manufactured manufacturing, "
    "develop develops developed developing, produce produces produced producing",
    "subsidiary_of": "own owns owned owning",
    "met_with": "meet meets met meeting",
    "visited": "visit visits visited visiting",
    "works_for": "work works worked working, join joins joined joining",
    "member_of": "join joins joined joining",
    "spouse_of": "marry marries married marrying",
    "educated_at": "attend attends attended attending, study studies studied studying",
    "lives_in": "live lives lived living, move moves moved moving",
    "founded_by": "found founds founded founding",
    "headquartered_in": "base bases based basing",
    "born_in": "bear bears born bearing",
}
_ACTIVE = [
    *("may {0}", "might {0}", "could {0}", "did not {0}", "does not {0}", "will not {0}"),
    *("has not {2}", "never {2}", "denied {3}", "denies plans to {0}", "has no plans to {0}"),
    *("is considering {3}", "is rumoured to {0}", "is reportedly seeking to {0}", "hopes to {0}"),
    *("wants to {0}", "failed to {0}", "declined to {0}", "threatened to {0}", "plans to {0}"),
    *("is in talks to {0}", "dropped its plan to {0}", "offered to {0}", "tried to {0}"),
    *("denied that it had {2}", "denied reports that it would {0}", "didn't {0}", "won't {0}"),
]
_PASSIVE = ["was not {2}", "is not {2}", "was never {2}", "may be {2}", "could be {2}"]
_AUXILIARIES = r"(?:(?:has|have|had|will|is|agrees? to|agreed to) )*"
_BE = r"(?:is|was|are|were|has been|had been) "
_VERB_PHRASE = re.compile(r" (?:has |had )?[a-z]{2,}(?:s|ed) (?:[a-z]+ ){0,2}")
_MOST_BETWEEN, _MOST_IN_CLAUSE = 14, 7
# Each label gets about so many clauses, and no sentence gives more than the second number.
_CLAUSES, _MOST_COPIES = 200, 12


def collect_names(passages: Iterable[Passage]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {"PERSON": [], "ORG": []}
    for passage in passages:
        for extent, name in (passage.mentions or {}).items():
            if name in names and (text := passage.text[slice(*extent)]).istitle():
                names[name].append(text)
    return names


def make_variants(passages: Sequence[Passage]) -> Iterator[Passage]:
    names, rng = collect_names(passages), Random(0)
    clauses: dict[str, list[Passage]] = {label: [] for label in _VERBS}
    for passage in passages:
        for fact in {each.label: each for each in reversed(passage.facts)}.values():
            if denied := deny(passage, fact, rng):
                yield denied
                clauses[fact.label] += _cut_clause(passage, fact.head, fact.tail)
        for clause in _find_unrelated_clauses(passage):
            yield _rename(clause, names, rng)
    for label, own in clauses.items():
        for clause in rng.choices(own, k=min(_CLAUSES, _MOST_COPIES * len(own))):
            yield (renamed := _rename(clause, names, rng))
            fact = next(each for each in renamed.facts if each.label == label)
            if rng.random() < 0.6 and (denied := deny(renamed, fact, rng)):
                yield denied


def deny(passage: Passage, fact: Fact, rng: Random) -> Passage | None:
    """A copy in which the fact no longer holds, if it has a verb that can be changed."""
    (_, start), (end, _) = sorted((fact.head, fact.tail))
    if fact.label not in _VERBS or passage.text[start:end].count(" ") > _MOST_BETWEEN:
        return None
    is_active = (fact.head < fact.tail) != (fact.label == "founded_by") or fact.label in SYMMETRIC
    for forms in map(str.split, _VERBS[fact.label].split(", ")):
        active = rf"{_AUXILIARIES}(?:{'|'.join(forms[:3])})(?! by)"
        ways = [(_BE + forms[2], _PASSIVE), (active, _ACTIVE)]
        for pattern, wordings in ways[: 1 + (is_active or fact.label == "subsidiary_of")]:
            verb = re.compile(rf"(?<= )(?<! to ){pattern}\b").search(passage.text, start, end)
            if verb and _is_main(passage, fact, verb, is_passive=wordings is _PASSIVE):
                return _reword(passage, fact, verb, rng.choice(wordings).format(*forms))
    return None


def _is_main(passage: Passage, fact: Fact, verb: re.Match, *, is_passive: bool) -> bool:
    """Whether it is a finite verb on which no fact of another label depends."""
    is_inside = any(start <= verb.start() < end for start, end in passage.mentions or ())
    is_participle = not is_passive and verb[0] in ("based", "born", "base", "team", "work")
    across = (f for f in passage.facts if min(f.head, f.tail) < verb.span() < max(f.head, f.tail))
    return not is_inside and not is_participle and {each.label for each in across} == {fact.label}


def _reword(passage: Passage, fact: Fact, verb: re.Match, wording: str) -> Passage:
    mentions = passage.mentions or {}
    is_person = mentions[min(fact.head, fact.tail)] == "PERSON"
    if is_person:
        wording = wording.replace(" its ", " a ").replace(" it ", " he ")
    changed = passage.substitute(verb.span(), wording)
    for word in re.finditer(r"\b(its?|he)\b", wording):
        extent = verb.start() + word.start(), verb.start() + word.end()
        (changed.mentions or {})[extent] = "PERSON" if is_person else "ORG"
    return replace(changed, facts=[each for each in changed.facts if each.label != fact.label])


def _find_unrelated_clauses(passage: Passage) -> Iterator[Passage]:
    """Without these, any verb between two names would pass for a relation."""
    mentions = passage.mentions or {}
    related = {frozenset((fact.head, fact.tail)) for fact in passage.facts}
    for first, second in pairwise(sorted(mentions)):
        is_clause = _VERB_PHRASE.fullmatch(passage.text, first[1], second[0])
        has_types = mentions[first] in ("PERSON", "ORG") and mentions[second] != "TITLE"
        if is_clause and has_types and {first, second} not in related:
            yield from _cut_clause(passage, first, second)


def _cut_clause(passage: Passage, first: Extent, second: Extent) -> list[Passage]:
    """From one mention to the other, if they are near."""
    (start, inner_start), (inner_end, end) = sorted((first, second))
    between = passage.text[inner_start:inner_end]
    if between.count(" ") > _MOST_IN_CLAUSE or re.search(r"[,;:(\"]|\b(that|which|who)\b", between):
        return []
    kept = {e: kind for e, kind in (passage.mentions or {}).items() if start <= e[0] < end}
    facts = [each for each in passage.facts if each.head in kept and each.tail in kept]
    clause = replace(passage, text=passage.text[:end] + ".", facts=facts, mentions=kept)
    return [clause.substitute((0, start), "") if start else clause]


def _rename(passage: Passage, names: dict[str, list[str]], rng: Random) -> Passage:
    for extent, kind in sorted((passage.mentions or {}).items(), reverse=True):
        if kind in names and (not extent[0] or not passage.text[slice(*extent)].islower()):
            passage = passage.substitute(extent, rng.choice(names[kind]))
    return passage
