"""Training. No other package imports torch, and importing this one alone does not."""
