"""Loads data sets and challenge.toml, from a folder or from uploads.

`datasets` runs the steps in this order: unpacking, reading, checks, planning, asking, and then
storing the data and the settings in one transaction.
"""
