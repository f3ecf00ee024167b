"""The `entity_tagger` pipe."""
