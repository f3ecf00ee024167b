"""The roles that a column or key can have, each with its usual names, the likeliest first."""

from itertools import product

_ENDS = {
    "head": "head subject subj sub h e1 entity1 ent1 arg1 em1 subject_entity head_entity "
    "source source_entity from",
    "tail": "tail object obj t e2 entity2 ent2 arg2 em2 object_entity tail_entity child "
    "target target_entity to",
}
_PARTS = {
    "text": "text name word mention surface_form",
    "start": "start start_idx start_char char_start start_offset begin start_index start_pos",
    "end": "end end_idx end_char char_end end_offset end_index end_pos",
    "span": "span pos offsets offset position boundaries char_span",
    "type": "type label entity_type ner category",
}
_TEXT = "text sentence sent sent_text context passage content document paragraph abstract input"
_RELATIONS = "relations triples triplets triple_list spo_list relation_list relation_mentions "
_RELATIONS += "relationships triple triplet facts"
_LABEL = "relation rel_label predicate rel relation_type relation_label relation_name relationship "
_LABEL += "relation_text anno_relation_list label labels property pred r type"


def _argument(end: str) -> dict[str, list[str]]:
    names = _ENDS[end].split()
    parts = {
        f"{end}_{part}": [f"{name}_{suffix}" for name, suffix in product(names, suffixes.split())]
        for part, suffixes in _PARTS.items()
    }
    # Beside Wikidata's ids, a label is a name and no type.
    parts[f"{end}_text"].insert(0, "sub_label" if end == "head" else "obj_label")
    references = [f"{name}_{suffix}" for suffix in ("id", "idx", "index") for name in names]
    return {end: [*names, *references], **parts}


PAIR = {
    **_argument("head"),
    **_argument("tail"),
    "label": _LABEL.split(),
    "reversed": ["invert_relation", "reversed", "inverted"],
}
# In a list of relations, one letter is enough.
TRIPLE = PAIR | {
    role: [*PAIR[role], letter] for role, letter in (("head", "s"), ("label", "p"), ("tail", "o"))
}
ENTITY = {
    "entity_text": [*_PARTS["text"].split(), "entity", "entity_text", "entity_name", "value"],
    "entity_start": _PARTS["start"].split(),
    "entity_end": _PARTS["end"].split(),
    "entity_span": _PARTS["span"].split(),
    "entity_tokens": ["indices", "token_indices"],
    "entity_type": [*_PARTS["type"].split(), "entity_group", "tag"],
    "entity_id": ["id", "entity_id"],
}
RECORD = {
    "text": _TEXT.split(),
    "tokens": ["tokens", "token", "words"],
    "id": ["id", "guid", "orig_id", "doc_id", "doc_key", "document_id", "uid", "sent_id"],
    "relations": _RELATIONS.split(),
    "entities": ["entities", "spans", "entity_list", "entity_mentions", "ents", "mentions"],
    **PAIR,
}
ROLES = (*RECORD, *ENTITY)

# If a record has two of these names, either could be meant.
RIVALS = {"text": ("text", "sentence"), "label": ("relation", "predicate", "label")}
