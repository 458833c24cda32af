"""Where a participant stands, and what to do next."""
