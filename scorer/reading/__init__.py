"""The one reader behind predictions, labels and subjects: files as people write them."""
