"""The landmarks method's models on per-frame numbers that the user brings."""
