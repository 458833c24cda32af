"""Finds a table's header, and from it which column is which."""
