"""Drawn talking faces in the FERA layout, to try the pipeline without the licensed videos."""
