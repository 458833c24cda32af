"""What a participant does with labels of their own: folds, thresholds, errors and plots."""
