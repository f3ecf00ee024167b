"""Training many configs, and comparing their scores."""
