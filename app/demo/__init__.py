"""A made-up challenge to try the portal on."""
