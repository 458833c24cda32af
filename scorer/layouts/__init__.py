"""The ways in which tables can be spread over files. Each serves truth and predictions alike.

A layout is one function, `place`, which says from a file's path what part of the data it holds.
They are asked in order. The rest is shared and follows the track's rules:

start, header, headings    where the rows start, and which column is which
cells, fast_cells          text to numbers, line by line or with Polars
table, reader              the rows of one file and of all, with their videos and frames
places, grid               put rows where they are asked for, and check their values
truth, predictions         run these steps

`fera` holds the more lenient readers of FERA 2011's own files.
"""

from scorer.layouts import file_per_target, file_per_video, one_table

LAYOUTS = (file_per_target.place, file_per_video.place, one_table.place)
