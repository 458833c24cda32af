"""What a track asks for and how it is scored, as data."""
