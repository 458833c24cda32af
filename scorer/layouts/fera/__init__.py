"""FERA 2011's own files, in all the forms that its protocol accepts.

submission       matches files to videos, and calls the track's reader
au_track         au_header and au_layout find the columns; au_labels and au_confidences read
                 the rows, on the common base in au_tables; uniform and float_columns are
                 their fast ways
emotion_track    emotions reads one word; emotion_tables reads one table of them

These readers infer much from what a file holds. New forms belong in the strict layouts instead.
"""
