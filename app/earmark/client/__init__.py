"""Conversations from Python, with a server or with a bundle in this process."""
