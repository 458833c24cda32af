"""Keeping an installation whole: backups, checks and background work."""
