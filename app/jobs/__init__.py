"""Imports and rescoring as jobs, which outlast a request and resume after a kill."""
