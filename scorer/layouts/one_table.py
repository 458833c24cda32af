"""One table of all videos, whose rows say which video and frame they are."""

from scorer.layouts.job import Job, Part
from scorer.reading.files import InputFile


def place(file: InputFile, job: Job) -> Part:
    """Takes any file. It is ignored after all if none of its rows names a video."""
    return Part(file)
