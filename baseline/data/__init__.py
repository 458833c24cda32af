"""Reading a data set, and preparing it for a method."""
