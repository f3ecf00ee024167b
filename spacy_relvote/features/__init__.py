"""From Docs and candidate pairs to arrays, in NumPy and a batch at a time."""
