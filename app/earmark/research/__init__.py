"""Experiments that reproduce the source papers, and their reports."""
