"""The `fera` command. Commands import what they need when run, so that it starts quickly."""
