"""The methods of the two FERA 2011 papers: videos in, prediction files out."""
