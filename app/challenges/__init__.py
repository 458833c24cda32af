"""Finds the challenges, tracks, phases, rounds and data that someone may see."""
