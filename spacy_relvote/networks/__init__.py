"""The CNN and the GRU as plain torch modules, with no knowledge of spaCy or thinc."""
