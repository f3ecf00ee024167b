"""The pairs of arguments in a batch of Docs, and the gold class of each."""
