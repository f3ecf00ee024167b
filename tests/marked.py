"""Docs written as text with mentions in braces: "{Laura Chen|PERSON|Q1} left"."""

import re
from functools import cache

import spacy

from spacy_relvote import group_mentions
from spacy_relvote.annotation.arguments import set_arguments

_SHORT = {"P": "PERSON", "O": "ORG", "G": "GPE"}
blank = cache(spacy.blank)


def marked(markup, lang="en"):
    """It has tokens and entities, and no sentences, tags or parse."""
    text, extents = "", []
    for number, piece in enumerate(re.split(r"\{(.*?)\}", markup, flags=re.S)):
        if number % 2:
            piece, label, *kb_id = piece.split("|")
            extents.append((len(text), len(text + piece), _SHORT.get(label, label), *kb_id))
        text += piece
    doc = blank(lang).make_doc(text)
    set_arguments(doc, [doc.char_span(*each, alignment_mode="expand") for each in extents])
    return doc


def pattern(doc, **settings):
    """A letter for each of `doc.ents`: the same within an entity, and "-" for one of none."""
    entities = group_mentions(doc, **settings)
    letters = {span: chr(97 + n) for n, entity in enumerate(entities) for span in entity.mentions}
    return "".join(letters.get(span, "-") for span in doc.ents)
