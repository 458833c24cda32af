"""Writes valid submissions, label files and examples."""
