"""Reads labels and predictions. Every input takes one path:

sources, archives, files      an upload or a folder becomes a list of files
file_names, ids               a name says which video, and perhaps which target, an origin holds
header/                       a table's first lines say which column is which
text_tables, parsers/         text becomes blocks of columns, as do
arrays, data_frames, memory   arrays, data frames and JSON
rows                          a block becomes rows of video, frame and values
grid                          rows are put where the manifest asks for them, and are checked
reader, truth, predictions    run these steps
"""
