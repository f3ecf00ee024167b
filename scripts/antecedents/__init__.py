"""Training and scoring the network that picks a pronoun's entity."""
