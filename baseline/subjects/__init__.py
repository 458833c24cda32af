"""Guessing who is in which video, as the real files name no subjects."""
