"""Adds `spacy relvote` to spaCy's commands."""

from importlib import import_module

from spacy.tokens import Doc

_free = [name for name in ("relations", "facts") if not Doc.has_extension(name)]
app = import_module("spacy_relvote.cli").app
# The command may be another package's. A pipe of ours takes its name again.
for _name in _free:
    Doc.remove_extension(_name)
