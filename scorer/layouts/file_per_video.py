"""A file for each video, such as video45.txt or video45/labels.csv."""

from scorer.layouts.job import Job, Part
from scorer.layouts.video_names import ROLE, VideoNames
from scorer.problems import Unreadable, quoted
from scorer.reading.files import InputFile
from scorer.reading.matching import CONFLICT, split_path


def place(file: InputFile, job: Job) -> Part | None:
    folders, stem = split_path(file.path)
    video = video_in(stem, folders, job.videos)
    return Part(file, video) if video else None


def video_in(stem: str, folders: list[str], videos: VideoNames) -> str | None:
    """Returns the video that the stem names or, if that only says "labels", the nearest folder."""
    folder = folders[0] if folders else ""
    if video := videos.in_stem(stem):
        if videos.is_known(folder) and videos.find(folder) != videos.find(video):
            raise Unreadable(CONFLICT, quoted(f"{folder}/{stem}"))
        return video
    while ROLE.search(stem):
        stem = ROLE.sub("", stem)
    if stem or not folder:
        return None
    return folder if videos.is_open or videos.is_known(folder) else None
