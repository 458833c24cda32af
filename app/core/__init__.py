"""What every feature stands on: settings, database, file storage and errors."""
