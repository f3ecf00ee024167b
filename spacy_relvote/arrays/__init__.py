"""Tools for NumPy arrays and batches, with no knowledge of relations."""
