"""Joining the mentions that a coreference component has clustered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from spacy.tokens import Span, Token

from .anaphors import POSSESSIVES
from .mentions import CLUSTER, Mention, fullness
from .names import PERSON

_CONJUNCTIONS = {"and", "or", "&", "und", "et", "y", "e", "en"}


def join_clusters(clusters: Iterable[Iterable[Span]], mentions: Sequence[Mention]) -> None:
    """Two clusters stay apart, unless their fullest names are equal and more than a surname."""
    covering = defaultdict(list)
    for mention in mentions:
        for position in range(mention.start, mention.end):
            covering[position].append(mention)
    clustered = []
    for cluster in clusters:
        members = [m for span in sorted(filter(len, cluster)) for m in _match(span, covering)]
        for previous, member in pairwise(members):
            previous.join(member)
        clustered += members
    groups = defaultdict(list)
    for mention in clustered:
        groups[mention.root()].append(mention)
    for root, members in groups.items():
        name = max(members, key=lambda mention: (mention.is_name, fullness(mention))).name
        is_surname = name.kind == PERSON and len(name.words) == 1
        root.marks[CLUSTER] = root.start if is_surname else name


def _match(span: Span, covering: dict[int, list[Mention]]) -> list[Mention]:
    """The mention that has the span's extent, or else its head word."""
    if same := [m for m in covering[span.start] if (m.start, m.end) == (span.start, span.end)]:
        return same
    head = _find_head(span)
    if head is None:
        return []
    found = [m for m in covering[head.i] if m.start >= span.start and m.end <= span.end]
    if found:
        longest = max(found, key=lambda mention: mention.end - mention.start)
        return [] if _is_one_of_several(longest, span) else [longest]
    # The span is the head of a longer mention, and not Warhol in the Warhol Foundation.
    return [m for m in covering[head.i] if m.name.kind == PERSON or _is_headed_by(m, head)][:1]


def _is_headed_by(mention: Mention, head: Token) -> bool:
    is_only_word = mention.name.suffix and head.i == mention.end - 2
    return bool(is_only_word) or _find_head(mention.span) == head


def _is_one_of_several(mention: Mention, span: Span) -> bool:
    words = [token.text for token in span.doc[mention.end : span.end]]
    is_listed = len(words) > 2 and words[0] == "," and words[1].istitle()
    return not _CONJUNCTIONS.isdisjoint(words if is_listed else words[:1])


def _find_head(span: Span) -> Token | None:
    """Without a parse, it is the last word before a function word or a comma."""
    if span.root.dep:
        return span.root
    head = None
    for token in span:
        if token.text in POSSESSIVES or token.text == "-" or token.is_space:
            continue
        is_minor = token.is_punct or (token.is_stop and token.is_lower)
        if not is_minor:
            if head is not None and _is_participle(head):
                return None
            head = token
        elif head is not None and not head.is_stop:
            break
    return head


def _is_participle(token: Token) -> bool:
    """As in "the man running Acme", but not in "Oslo-based Acme"."""
    is_compound = token.i and token.nbor(-1).text == "-"
    return token.is_lower and token.text.endswith(("ing", "ed")) and not is_compound
