"""Rankings, and what is made from them."""
