"""What the methods learn with: subject folds, support vector machines and linear models."""
