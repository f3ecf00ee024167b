"""From the statement of a record, or of the rows that share a text, to a draft."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ...draft import Draft, DraftRelation, Mention, restore_brackets
from ...ends import squash
from ...labels import link_pair
from ...names import find_name
from ...offsets import is_whole
from ...settings import Ambiguity
from .mentions import Mentions, order_pairs
from .statements import Statement, Triple
from .values import Argument

_SEVERAL = "a name stands in the text more than once, so the nearest two were taken"


def to_draft(
    statements: Sequence[Statement], given: Collection[str], ends: str | None = None
) -> Draft:
    """`given` are the roles that `--fields` names. A known layout has a rule for its `ends`.

    In such a layout, offsets count the tokens if there are any, and numbers index the entities.
    """
    is_known = ends is not None
    first = statements[0]
    placed = [each for one in statements for each in _arguments(one) if each.is_placed]
    tokens = first.tokens if is_known else _counted_tokens(first, placed, given)
    if tokens is not None or first.text is None:
        words = tokens or first.tokens or []
        is_plain = is_known and not first.is_pair
        draft = Draft.of_words([words if is_plain else restore_brackets(words)])
    else:
        is_sentence = is_known and first.text.strip()
        draft = Draft(first.text, sentences=[(0, len(first.text))] if is_sentence else None)
    draft.ends, draft.fields = ends, {"id": first.id}
    draft.lists_pairs = first.is_pair
    if all(each.is_blank for each in statements):
        draft.loss = "it has a text, but no pair, label or list of relations"
    mentions = Mentions(draft, tokens is not None)
    statements = [_resolve(each, draft, is_known) for each in statements]
    names = [a.name for s in statements for a in _arguments(s) if a.name and not a.is_placed]
    if names:
        mentions.expect(names)
    for statement in statements:
        named = (each for triple in statement.triples for each in triple[:2] if each)
        arguments = [*{id(each): each for each in (*statement.entities, *named)}.values()]
        found = dict(zip(map(id, arguments), mentions.add_all(arguments), strict=True))
        for triple in statement.triples:
            pairs = order_pairs(found.get(id(triple.head), []), found.get(id(triple.tail), []))
            _add_links(draft, triple, pairs, statement.is_pair)
    return draft


def _resolve(statement: Statement, draft: Draft, is_known: bool) -> Statement:
    """Replace each id or index by its entity. Any other bare value is a name."""
    entities = statement.entities
    bare = [a for t in statement.triples for a in t[:2] if a.value is not None]
    bare = [each for each in bare if not each.is_placed]
    if not bare:
        return statement
    targets = {str(each.value): each for each in entities if each.value is not None}
    values, names = {str(each.value) for each in bare}, {each.name for each in entities}
    if is_known or not (values <= targets.keys() or any(map(str.isdecimal, targets))):
        taken = names if isinstance(bare[0].value, str) else set()
        targets |= {str(n): each for n, each in enumerate(entities) if str(n) not in taken}
        if str(len(entities)) in values - names and "0" not in values:
            draft.warnings.append(
                "A relation names the entity after the last. Entities are counted from 0, so "
                "if the file counts them from 1, give each an 'id'."
            )

    def resolve(argument: Argument) -> Argument:
        if argument.value is None or argument.is_placed:
            return argument
        if (target := targets.get(str(argument.value))) is not None:
            return target
        if isinstance(argument.value, int) and entities and str(argument.value) not in names:
            return Argument()
        return replace(argument, value=None, name=argument.name or str(argument.value))

    triples = [t._replace(head=resolve(t.head), tail=resolve(t.tail)) for t in statement.triples]
    return statement._replace(triples=triples)


def _counted_tokens(
    first: Statement, placed: list[Argument], given: Collection[str]
) -> list[str] | None:
    """The tokens, if it is those that the offsets count, and not characters."""
    text, tokens = first.text, first.tokens
    if text is None:
        return tokens
    if not placed or any(each.indices for each in placed):
        return (tokens or text.split()) if placed else None
    extents = [(a, a.start, a.end) for a in placed if a.start is not None and a.end is not None]
    names = [(squash(each.name), a, b) for each, a, b in extents if each.name]
    if any(name in (squash(text[a:b]), squash(text[a : b + 1])) for name, a, b in names):
        return None
    words = tokens or text.split()
    if any(name in (squash("".join(words[a : b + n])) for n in (0, 1)) for name, a, b in names):
        return words
    if tokens is None or any(end > len(tokens) for _, _, end in extents):
        return None
    if not all(is_whole(text, a, b) or is_whole(text, a, b + 1) for _, a, b in extents):
        return tokens
    if "".join(tokens) == text and len(tokens) == len(text):
        return None
    if "text" in given or "tokens" in given:
        return tokens if "tokens" in given else None
    raise Ambiguity(
        "its offsets may count characters or tokens. Name the one that they count, with "
        "--fields text=NAME or --fields tokens=NAME"
    )


def _arguments(statement: Statement) -> Iterator[Argument]:
    yield from statement.entities
    for triple in statement.triples:
        yield from triple[:2]


def _is_label_last(draft: Draft, second: str, third: str | None) -> bool:
    """Both stand in the text, and only the second looks like a name."""
    return second[:1].isupper() and (third or "").islower() and find_name(draft.text, second)[1]


def _add_links(
    draft: Draft, triple: Triple, pairs: list[tuple[Mention, Mention]], is_class: bool
) -> None:
    for label in triple.labels or [""]:
        if triple.loss or not pairs:
            names = [each.name or each.value or "?" for each in triple[:2]]
            loss = triple.loss or "it names a span that the file does not have"
            draft.links.append(DraftRelation(names[0], names[1], label, loss=loss))
            continue
        head, tail = pairs[0]
        if triple.is_ordered and not tail.loss and _is_label_last(draft, label, triple.tail.name):
            raise Ambiguity(
                f"either {label!r} or {triple.tail.name!r} could be the label. Give the order with "
                "--fields head=1,label=2,tail=3 or --fields head=1,tail=2,label=3"
            )
        link = link_pair(head.key, tail.key, label)
        link.is_class = is_class or label.isdecimal()
        if head.loss or tail.loss:
            link.loss = "its head or tail is not in the text"
            if triple.is_ordered and find_name(draft.text, label)[0]:
                link.loss += ", but its label is (see --fields head=1,tail=2,label=3)"
        elif head is tail and not triple.head.is_placed:
            link.loss = "its head and tail are one name, which the text has only once"
        elif len(pairs) > 1:
            link.repair = _SEVERAL
            draft.unjudged_pairs += [(a.key, b.key) for a, b in pairs[1:]]
        draft.links.append(link)
