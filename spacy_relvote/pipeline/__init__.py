"""The spaCy components, and ways to find and run the parts of a pipeline."""
