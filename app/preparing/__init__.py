"""Makes a data set from clips and a sheet of their subjects and labels."""
