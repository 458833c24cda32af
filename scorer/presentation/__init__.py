"""Results as users hold them: tables, plots, reports and the analysis of errors."""
