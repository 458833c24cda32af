"""The official numbers of a submission, and who may see which."""
