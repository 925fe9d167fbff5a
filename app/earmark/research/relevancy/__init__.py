"""Which state features matter to query tightening: Mahmood and Ricci's experiments."""
