"""Manifests, labels and predictions, as they are held in memory and stored."""
