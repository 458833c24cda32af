"""Checking predictions, and spending attempts on them."""
