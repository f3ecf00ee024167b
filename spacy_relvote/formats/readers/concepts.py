"""Mentions that name their entities by database ids, as biomedical corpora have them."""

import re
from collections.abc import Iterable

from ..draft import Draft, Mention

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


def settle_ids(draft: Draft) -> None:
    """Once all facts are read: nobody could label a fact about a mention that has no id."""
    named = {key for entity in draft.entities.values() for key in entity.mentions}
    for mention in draft.mentions if draft.facts is not None else ():
        if mention.key not in named:
            mention.repair = "it has no id, so its facts count as not judged"
            draft.unjudged_pairs.append((mention.key, mention.key))
    # A file may name the database in its mentions and not in its facts, or the reverse.
    short = {str(key).rpartition(":")[2]: key for key in draft.entities}
    for fact in draft.facts or ():
        fact.head, fact.tail = (
            end if end in draft.entities else short.get(str(end).rpartition(":")[2], end)
            for end in (fact.head, fact.tail)
        )
