"""Teams, whose members share their attempts."""
