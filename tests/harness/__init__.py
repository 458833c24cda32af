"""Sets up installations, people and servers for the portal's tests."""
