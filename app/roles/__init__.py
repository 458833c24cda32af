"""Giving and taking roles. Only administrators do this, since it ends the person's sessions."""
