"""The only feature that reads hidden labels. Scores come out of it, labels never."""
