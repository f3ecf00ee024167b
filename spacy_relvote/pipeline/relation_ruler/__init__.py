"""The `relation_ruler` component and its patterns."""
