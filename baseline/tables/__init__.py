"""The parts from which a method describes its section of the report."""
