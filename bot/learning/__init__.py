"""Each repository's model: keeping it in memory, asking it, and retraining it."""
