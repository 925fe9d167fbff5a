"""Policies: what to ask, and when to recommend."""
