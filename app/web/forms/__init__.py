"""What every form gets: protection from forging, repeats and old pages, and a way back."""
