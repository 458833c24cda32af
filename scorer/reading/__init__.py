"""From an upload to labels by video, in this order:

sources, archives, files    one list of files, within the limits
matching                      which file belongs to which video
text                          bytes to lines to cells
au_track                      au_header and au_layout find the columns; au_labels and
                              au_confidences read the rows, on the common base in au_tables
emotion_track                 emotions reads one word; emotion_tables reads one table of them

`submission` runs these steps.
"""
