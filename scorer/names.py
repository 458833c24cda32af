"""Video ids, and how they are recognised inside the names people give to files."""

import re
from collections.abc import Iterable

Key = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_]+|\d+")
_SPLIT_ID = re.compile(r"(?<![a-z])(?:train|test)[_-]\d{3,}", re.IGNORECASE)
# Not the backslash of an escape such as \xe9, which stands for a byte that is not UTF-8.
_SLASH = re.compile(r"/|\\(?!x[89a-f][0-9a-f])")
_VIDEO = "avi|mp4|m4v|mpe?g|mov|mkv|webm|wmv|flv|ogv|mts|m2ts|ts|mxf|dv|3gp|vob"
_IMAGE = "jpe?g|png|bmp|tiff?|webp"
_AUDIO = "wav|flac|mp3|m4a|ogg"
_VIDEO_ENDING = re.compile(rf"\.(?:{_VIDEO})$", re.IGNORECASE)
_IMAGE_ENDING = re.compile(rf"\.(?:{_IMAGE})$", re.IGNORECASE)
_MEDIA_ENDING = re.compile(rf"\.(?:{_VIDEO}|{_IMAGE}|{_AUDIO})$", re.IGNORECASE)


def words(name: str) -> Key:
    """What is left of a name once letter case and punctuation are set aside.

    >>> words("Test-001_AU")
    ('test', '001', 'au')
    """
    return tuple(_WORD.findall(name.casefold()))


def in_order(videos: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(videos, key=words))


def fera_id(name: str) -> str | None:
    """An id in the style of the FERA data, such as test_001, if the name holds one."""
    found = _SPLIT_ID.search(name)
    return found[0].lower().replace("-", "_") if found else None


def is_video_file(name: str) -> bool:
    return bool(_VIDEO_ENDING.search(name))


def is_image_file(name: str) -> bool:
    return bool(_IMAGE_ENDING.search(name))


def is_audio_file(name: str) -> bool:
    return is_media_file(name) and not (is_video_file(name) or is_image_file(name))


def is_media_file(name: str) -> bool:
    return bool(_MEDIA_ENDING.search(name))


def id_in_cell(cell: str) -> str:
    """Returns the id that a table's cell gives, perhaps as the path of the video."""
    return _MEDIA_ENDING.sub("", _SLASH.split(cell)[-1])


class VideoIndex:
    def __init__(self, videos: Iterable[str]) -> None:
        self._by_key = {words(video): video for video in videos}
        self._by_text = {video.casefold(): video for video in self._by_key.values()}
        self._lengths = sorted({len(key) for key in self._by_key}, reverse=True)

    def find(self, name: str) -> tuple[list[str], Key]:
        """The videos that a name mentions, and its other words. The longest id wins.

        >>> VideoIndex(["clip", "clip_2"]).find("my_CLIP-2.scores")
        (['clip_2'], ('my', 'scores'))
        """
        name = name.casefold()
        if video := self._by_text.get(name):
            return [video], ()
        head, _, tail = name.rpartition("-")
        if tail in ("au", "emotion") and (video := self._by_text.get(head)):
            return [video], (tail,)
        key, start = words(name), 0
        found: dict[str, None] = {}
        others: list[str] = []
        while start < len(key):
            for length in self._lengths:
                if video := self._by_key.get(key[start : start + length]):
                    found[video] = None
                    start += length
                    break
            else:
                others.append(key[start])
                start += 1
        return list(found), tuple(others)
