"""The challenge paper's baseline: LBP histograms, PCA and RBF support vector machines."""
