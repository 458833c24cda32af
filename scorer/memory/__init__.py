"""Labels and predictions that are arrays, tensors or data frames instead of files."""
