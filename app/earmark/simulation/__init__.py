"""Simulated users, and the figures that their conversations give."""
