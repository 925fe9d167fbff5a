"""The factorization machine, and its probabilities over items."""
