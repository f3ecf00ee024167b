"""The encoders as plain torch modules, with no knowledge of spaCy or thinc."""
