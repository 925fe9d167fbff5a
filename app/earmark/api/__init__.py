"""The HTTP service. It holds no recommendation logic."""
