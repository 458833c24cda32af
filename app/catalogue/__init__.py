"""Finds the challenges, tracks, phases and rounds that someone may see."""
