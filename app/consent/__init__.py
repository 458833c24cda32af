"""Compares a challenge before and after an organiser's change, and asks if anything is lost."""
