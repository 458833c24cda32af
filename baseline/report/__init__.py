"""A run's results as tables, plots and one self-contained page."""
