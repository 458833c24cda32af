"""What needs an organiser's attention."""
