"""Reads a data set's folders and its challenge.toml, for the portal and the baselines alike."""
