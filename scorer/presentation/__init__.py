"""Shows results to users: tables, plots, reports and the analysis of errors."""
