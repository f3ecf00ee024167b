"""The `relation_voter` pipe, and what `spacy train` needs around it."""
