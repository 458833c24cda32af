"""What participants may have of the data: manifests, training sets and test videos."""
