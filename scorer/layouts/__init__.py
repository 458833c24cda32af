"""The ways in which tables can be spread over files. Each serves truth and predictions alike.

A layout is one function, `place`, which says from a file's path what part of the data it holds.
They are asked in order. The rest is shared and follows the track's rules:

header         which column is which
cells          text to numbers, line by line; fast_cells does the same with Polars
table          one file's rows, with their videos and frames
grid           puts rows where the manifest wants them, and checks their values
read           runs these steps over all files
"""

from scorer.layouts import file_per_target, file_per_video, one_table

LAYOUTS = (file_per_target.place, file_per_video.place, one_table.place)
