"""Readers of the per-frame files that other programs write."""
