"""Entries: checking them, spending attempts on them, and the teams that share those."""
