"""One download of all that a challenge's participants have sent, for its organisers."""
