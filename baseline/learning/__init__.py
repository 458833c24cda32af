"""What both methods learn with: subject folds, training frames and support vector machines."""
