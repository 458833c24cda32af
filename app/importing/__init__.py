"""Loads data sets and challenge.toml, from a folder or from uploads."""
