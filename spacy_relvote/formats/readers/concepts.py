"""What files say about which mentions are one entity: database ids, and chains of mentions."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import product

from ..draft import Draft, DraftEntity, DraftRelation, Mention

# Two ids in one database are two entities. In two databases, they are names for one.
OTHER_DATABASE = "only a span's ids in its first database are kept"

_MISSING = frozenset({"", "-", "-1", "none", "null", "na", "n/a", "nil", "cui-less", "unknown"})
# tmVar writes one variant as `p|SUB|V|600|E`.
_VARIANT = re.compile(r"[a-z]?\|(SUB|DEL|INS|INDEL|DUP|FS|Allele)\||tmVar:", re.IGNORECASE)


def split_ids(value: str) -> list[str]:
    """The ids in a field, less the marks for none."""
    if _VARIANT.match(value := value.strip()):
        parts = [value] if value.lower().startswith("tmvar:") else re.split("[,;]", value)
    else:
        parts = re.split("[|,;]", value)
    ids = (part.strip() for part in parts)
    return [*dict.fromkeys(id for id in ids if id.rpartition(":")[2].lower() not in _MISSING)]


def add_mention(draft: Draft, mention: Mention, ids: Iterable[str]) -> None:
    draft.mentions.append(mention)
    if len(ids := [*ids]) == 1:
        mention.fields["kb_id"] = ids[0]
    elif ids:
        mention.repair = "it has several ids, and is a mention of each"
    for id in ids:
        draft.add_to_entity(id, mention.key, kb_id=id)


def add_facts(draft: Draft, fact: DraftRelation) -> None:
    """Either end may list several ids."""
    pairs = [*product(*(split_ids(end) or [end] for end in map(str, (fact.head, fact.tail))))]
    repair = "it names several ids, and became a fact for each" if pairs[1:] else None
    draft.facts = draft.facts or []
    draft.facts += [replace(fact, head=head, tail=tail, repair=repair) for head, tail in pairs]


def join_mentions(draft: Draft, chains: Iterable[Sequence[Hashable]]) -> None:
    """Make the mentions of each chain one entity, together with any that share their ids.

    Entities with different ids stay apart: the chain's other mentions join the first.
    """
    owners = {key: name for name, each in draft.entities.items() for key in each.mentions}
    for number, chain in enumerate(filter(None, chains), start=1):
        names = [*dict.fromkeys(owners[key] for key in chain if key in owners)]
        names.sort(key=lambda name: not draft.entities[name].fields)
        name = names[0] if names else f"of chain {number}"
        joining = [key for key in dict.fromkeys(chain) if key not in owners]
        for other in names[1:]:
            if not draft.entities[other].fields:
                joining += draft.entities.pop(other).mentions
        draft.entities.setdefault(name, DraftEntity()).mentions += joining
        owners |= dict.fromkeys(joining, name)


def settle_ids(draft: Draft) -> None:
    """Once all facts are read: nobody could label a fact about a mention that has no id."""
    named = {key for entity in draft.entities.values() for key in entity.mentions}
    for mention in draft.mentions if draft.facts is not None else ():
        if mention.key not in named and mention.loss is None:
            mention.repair = "it has no id, so its facts count as not judged"
            draft.unjudged_pairs.append((mention.key, mention.key))
    # A file may name the database in its mentions and not in its facts, or the reverse.
    short = {str(key).rpartition(":")[2]: key for key in draft.entities}
    for fact in draft.facts or ():
        fact.head, fact.tail = (
            end if end in draft.entities else short.get(str(end).rpartition(":")[2], end)
            for end in (fact.head, fact.tail)
        )
