"""What the portal remembers of sent forms: their outcome, or what was typed into them."""
