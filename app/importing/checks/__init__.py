"""Finds what in a data set would give test labels away, or make a partition wrong."""
