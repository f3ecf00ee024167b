"""The names under which `spacy_relvote_plugin` registers the components."""

FACTORY, TAGGER, SENTENCIZER = "relation_voter", "entity_tagger", "relvote_sentencizer"
MERGER, RULER = "fact_merger", "relation_ruler"
LOCK_ENTITIES, UNLOCK_ENTITIES = "relvote_lock_entities", "relvote_unlock_entities"
HIDE_ENTITIES, STORE_NAMES = "relvote_hide_entities", "relvote_store_names"
USE_SPANS = "relvote_use_spans"
# Where spaCy's `spancat` writes by default.
SPANCAT_KEY = "sc"
