"""Keeping an installation whole: backups, checks, erasing accounts and background work."""
