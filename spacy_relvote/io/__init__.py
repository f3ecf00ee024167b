"""Files, processes and pictures."""
