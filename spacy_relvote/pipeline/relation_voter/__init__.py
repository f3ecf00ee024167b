"""The `relation_voter` pipe."""
