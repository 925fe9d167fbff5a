"""Training the thesis's strategies, as its Section 4.1.3 describes."""
