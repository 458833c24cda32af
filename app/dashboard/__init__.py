"""Where participants and organisers stand, and what to do next."""
