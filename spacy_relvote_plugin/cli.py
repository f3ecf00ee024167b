"""Adds `spacy relvote` to spaCy's commands."""

from importlib import import_module

from spacy.tokens import Doc

_was_taken = Doc.has_extension("relations")
app = import_module("spacy_relvote.cli").app
# The command may be another package's. A pipe of ours takes the name again.
if not _was_taken:
    Doc.remove_extension("relations")
