"""Challenges: their tracks, phases and pages."""
