"""From the voters' probabilities to relations."""
