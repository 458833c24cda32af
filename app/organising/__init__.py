"""Creating and changing challenges, with their tracks, phases and pages."""
