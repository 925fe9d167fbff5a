"""Earmark: a conversational recommender."""
