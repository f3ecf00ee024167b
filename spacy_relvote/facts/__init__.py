"""Grouping a Doc's mentions into entities, and its relations into facts."""
