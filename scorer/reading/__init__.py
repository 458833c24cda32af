"""From an upload to lines of text, whatever the track. `scorer.layouts` takes it from there.

sources, archives, files    one list of files, within the limits
conversions                 numpy arrays and JSON as text
matching                    which file belongs to which video
text, values                bytes to lines to cells to numbers
"""
