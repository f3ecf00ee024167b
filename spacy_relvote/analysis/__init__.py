"""Looking into a corpus before training, and into a model's errors after it."""
