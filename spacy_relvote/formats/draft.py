"""What every reader yields: a document as its file has it, before anything is checked."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..errors import RelvoteError
from ..text.layout import UNSPACED
from .record import Extent, error_context
from .settings import Ambiguity

EXCLUSIVE, INCLUSIVE = "exclusive", "inclusive"

# What the Penn Treebank's tokens put for brackets. Raw text has the brackets themselves.
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


@dataclass
class Mention:
    """A span, which links name by its `key`. `quote` is what the file says its `parts` read."""

    key: Hashable
    parts: list[Extent]
    label: str | None
    quote: str | None = None
    head: Extent | None = None
    # Further fields of the span's record.
    fields: dict[str, Any] = field(default_factory=dict)
    repair: str | None = None
    loss: str | None = None
    # The start and end that the file gives in tokens, and a name that they may or may not spell.
    words: Extent | None = None
    name: str | None = None
    # The reader worked out its end, which is therefore exclusive.
    is_exact: bool = False


@dataclass
class DraftRelation:
    """A relation between two keys. One that runs `both_ways` is symmetric if all like it do."""

    head: Hashable
    tail: Hashable
    label: str | None
    symmetric: bool = False
    both_ways: bool = False
    fields: dict[str, Any] = field(default_factory=dict)
    repair: str | None = None
    loss: str | None = None
    # The label is the class of a given pair, so `Other` is no relation, and a number needs a name.
    is_class: bool = False
    # For a fact, the places among the draft's `links` of those that state it.
    evidence: Sequence[int] = ()


@dataclass
class DraftEntity:
    """The keys of the mentions of one thing, and further fields of its record."""

    mentions: list[Hashable] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass
class Draft:
    text: str
    mentions: list[Mention] = field(default_factory=list)
    links: list[DraftRelation] = field(default_factory=list)
    entities: dict[Hashable, DraftEntity] = field(default_factory=dict)
    # These link keys of `entities`. It is None in a corpus that does not label facts.
    facts: list[DraftRelation] | None = None
    # The format does not say whether the order of a fact's two entities means anything.
    may_be_unordered: bool = False
    unjudged_pairs: list[tuple[Hashable, Hashable]] = field(default_factory=list)
    unjudged_labels: list[str] = field(default_factory=list)
    tokens: list[Extent] | None = None
    sentences: list[Extent] | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    # What the offsets count. They are `exact` if the reader worked them out itself, and a
    # `browser` may have counted UTF-16 units.
    offsets: Literal["exact", "characters", "browser"] = "characters"
    # The format's rule for the ends of spans, if it has one.
    ends: str | None = EXCLUSIVE
    # The record says that it follows that rule, so it takes more evidence to doubt it.
    states_ends: bool = False
    # The file lists pairs one by one. If some are unrelated, those left out were not judged.
    lists_pairs: bool = False
    # The text is a file of its own, whose line ends an editor may have changed.
    is_file: bool = False
    # A fault stops the conversion, where otherwise the span or relation would be dropped.
    is_strict: bool = False
    # Its tokens and sentences are kept as they are, and must be in order.
    is_native: bool = False
    loss: str | None = None
    # Annotation that a record has no room for, such as an attribute: its name, and the reason.
    other_losses: list[tuple[str, str]] = field(default_factory=list)
    # Each is shown once, however many drafts have it.
    warnings: list[str] = field(default_factory=list)
    # Why the record could not be read, after its place.
    fault: str | None = None

    @classmethod
    def of_words(cls, sentences: Sequence[Sequence[str]], **settings: Any) -> Draft:
        """Tokenised sentences, with a space between any two tokens unless the script has none."""
        pieces, tokens, bounds, start = list[str](), [], [], 0
        for words in filter(None, sentences):
            is_unspaced = 2 * sum(bool(UNSPACED.match(word)) for word in words) > len(words)
            for word in words:
                edges = pieces[-1][-1:] + word[:1] if pieces else ""
                if pieces and (not is_unspaced or (edges.isascii() and edges.isalnum())):
                    pieces.append(" ")
                    start += 1
                pieces.append(word)
                tokens.append((start, start := start + len(word)))
            bounds.append((tokens[-len(words)][0], start))
        text = "".join(pieces)
        return cls(text, tokens=tokens, sentences=bounds, offsets="exact", **settings)

    def add_words(self, key: Hashable, start: int, end: int, label: str | None) -> Mention:
        """Add a mention of the tokens from `start` to before `end`."""
        self.mentions.append(Mention(key, [self.word_extent(start, end)], label))
        return self.mentions[-1]

    def add_to_entity(self, key: Hashable, mention: Hashable, **fields: Any) -> None:
        self.entities.setdefault(key, DraftEntity(fields=fields)).mentions.append(mention)

    def word_extent(self, start: int, end: int) -> Extent:
        """The characters of those tokens, or some beyond the text if there are no such tokens."""
        assert self.tokens is not None
        if 0 <= start < end <= len(self.tokens):
            return self.tokens[start][0], self.tokens[end - 1][1]
        return len(self.text), len(self.text) + 1


def try_reading(place: str, read: Callable[[], Iterable[Draft]]) -> Iterator[tuple[str, Draft]]:
    """The drafts of one record with their place, or one with the fault that `read` raises."""
    try:
        with error_context(place):
            drafts = list(read())
    except Ambiguity:
        raise
    except RelvoteError as error:
        drafts = [Draft("", fault=str(error))]
    return ((place, draft) for draft in drafts)


def restore_brackets(words: Iterable[str]) -> list[str]:
    return [_BRACKETS.get(word.upper(), word) for word in words]
