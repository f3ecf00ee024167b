"""Corpus files: one small reader for each format, all onto the same record."""
