"""Deleting an account's personal data."""
