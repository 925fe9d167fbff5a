"""The thesis's action stage: its questions, its state vector and its policies."""
