"""Work that spans the features: setting a challenge up, overseeing it, and erasing an account."""
