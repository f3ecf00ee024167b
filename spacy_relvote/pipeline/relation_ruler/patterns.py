"""Reading and checking the patterns of `relation_ruler`."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from spacy.language import Language

from ...annotation.relations import NO_RELATION

HEAD, TAIL = "{head}", "{tail}"
TokenPattern = list[dict[str, Any]]

_KEYS = ("label", "pattern", "head", "tail", "symmetric", "id")
_STAND_IN = "Xxxxxx"
_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"


@dataclass(frozen=True)
class Rule:
    """A pattern that has been checked. No types means any type."""

    label: str
    head_types: frozenset[str]
    tail_types: frozenset[str]
    symmetric: bool
    id: str | None
    # The tokens before, between and after the arguments; or else a DependencyMatcher pattern.
    parts: tuple[TokenPattern, ...] = ()
    is_head_first: bool = True
    tree: TokenPattern | None = None

    def admits(self, head: str, tail: str) -> bool:
        return head in (self.head_types or {head}) and tail in (self.tail_types or {tail})

    def attributes(self) -> set[str]:
        """The token attributes that it reads."""
        tokens = [node["RIGHT_ATTRS"] for node in self.tree or ()] + [*t for t in self.parts]
        return {key.upper() for token in tokens for key in token} | {*["DEP"] * bool(self.tree)}


def parse_rule(entry: object, nlp: Language) -> Rule:
    """Raises a ValueError that gives the fault. spaCy's matchers check the tokens' attributes."""
    if not isinstance(entry, Mapping):
        raise ValueError("it must be a dict with 'label' and 'pattern'")
    if unknown := [key for key in entry if key not in _KEYS]:
        raise ValueError(f"it has the key {unknown[0]!r}. Use only {', '.join(_KEYS)}")
    label, pattern = entry.get("label"), entry.get("pattern")
    if not isinstance(label, str) or label.strip() in ("", NO_RELATION):
        raise ValueError("'label' must be the relation's name")
    symmetric, id = entry.get("symmetric", False), entry.get("id")
    if not isinstance(symmetric, bool) or not isinstance(id, str | None):
        raise ValueError("'symmetric' must be true or false, and 'id' a string")
    shared = label, _read_types(entry, "head"), _read_types(entry, "tail"), symmetric, id
    if isinstance(pattern, str):
        pattern = [*_tokenize(pattern, nlp)]
    if not isinstance(pattern, list):
        raise ValueError("'pattern' must be a string or a list")
    if any(isinstance(node, Mapping) and "RIGHT_ID" in node for node in pattern):
        return Rule(*shared, tree=_read_tree(pattern))
    if pattern.count(HEAD) != 1 or pattern.count(TAIL) != 1:
        raise ValueError(f"'pattern' must have {HEAD} and {TAIL}, once each")
    first, second = sorted(map(pattern.index, (HEAD, TAIL)))
    parts = pattern[:first], pattern[first + 1 : second], pattern[second + 1 :]
    if others := [token for part in parts for token in part if not isinstance(token, dict)]:
        raise ValueError(f"{others[0]!r} is no token pattern. Write it as {{'LOWER': WORD}}")
    return Rule(*shared, parts=parts, is_head_first=pattern[first] == HEAD)


def may_be_empty(part: TokenPattern) -> bool:
    operators = (str(token.get("OP", token.get("op", ""))) for token in part)
    return all(re.fullmatch(r"[?*]|\{0*(,\d*)?\}", each) for each in operators)


def _read_types(entry: Mapping[str, Any], end: str) -> frozenset[str]:
    types = entry.get(end) or []
    types = [types] if isinstance(types, str) else types
    if not isinstance(types, list | tuple) or not all(isinstance(each, str) for each in types):
        raise ValueError(f"'{end}' must be an entity type, or a list of them")
    return frozenset(types)


def _read_tree(pattern: list[Any]) -> TokenPattern:
    if not all(isinstance(node, dict) and "RIGHT_ATTRS" in node for node in pattern):
        raise ValueError("each node of a dependency pattern needs RIGHT_ID and RIGHT_ATTRS")
    if not {"head", "tail"} <= {node.get("RIGHT_ID") for node in pattern}:
        raise ValueError("a dependency pattern needs nodes with the RIGHT_ID 'head' and 'tail'")
    return pattern


def _tokenize(phrase: str, nlp: Language) -> Iterator[str | dict[str, Any]]:
    """The tokens as they would be with names in the slots, since "'s" or "-based" needs one."""
    slots = [*re.finditer(r"\{\w*\}", phrase)]
    if unknown := [slot[0] for slot in slots if slot[0] not in (HEAD, TAIL)]:
        raise ValueError(f"it has {unknown[0]}, but the only slots are {HEAD} and {TAIL}")
    filled = phrase.replace(HEAD, _STAND_IN).replace(TAIL, _STAND_IN)
    edges = {0, len(phrase), *(token.idx for token in nlp.make_doc(filled))}
    for slot in slots:
        edges = edges - {*range(*slot.span())} | {*slot.span()}
    for start, end in pairwise(sorted(edges)):
        if (word := phrase[start:end].strip()) in (HEAD, TAIL):
            yield word
        elif word:
            word = unicodedata.normalize("NFC", word.lower())
            forms = {re.sub(f"[{_APOSTROPHES}]", mark, word) for mark in _APOSTROPHES}
            yield {"LOWER": word if len(forms) == 1 else {"IN": sorted(forms)}}
