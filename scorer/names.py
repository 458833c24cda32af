"""Video ids, and how they are recognised inside the names people give to files."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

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
# What is made from a video, and then named after it.
_MADE = "csv|tsv|txt|dat|json|xml|np[yz]|mat|pkl|pickle|pth?|h5|hdf5|arff|parquet|srt|vtt|eaf"
_ID_ENDING = re.compile(rf"(?:\.(?:{_VIDEO}|{_IMAGE}|{_AUDIO}|{_MADE}))+$", re.IGNORECASE)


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


def path_of(cell: str) -> tuple[str, ...]:
    """Splits a video's id or path into its folders and its name, without a file's ending.

    >>> path_of("clips/s01/take 2.mp4.npy")
    ('clips', 's01', 'take 2')
    """
    # macOS keeps letters and their accents apart in file names.
    *folders, name = _SLASH.split(unicodedata.normalize("NFC", cell))
    return (*filter(words, folders), _ID_ENDING.sub("", name.removesuffix(":")))


def distinct_ids(paths: Sequence[tuple[str, ...]]) -> list[str]:
    """Makes ids from the paths' names, with as many folders as it takes to tell them apart.

    >>> distinct_ids([("data", "F007", "T1"), ("data", "F008", "T1"), ("F008", "T1")])
    ['F007_T1', 'F008_T1', 'F008_T1']
    """
    depth = 1
    keys = {tuple(map(words, path)) for path in paths if path[1:]}
    # A path that is the end of another is the same video, written more briefly.
    keys -= {key[start:] for key in keys for start in range(1, len(key))}
    while len({key[-depth:] for key in keys}) < len(keys):
        depth += 1
    return ["_".join(path[-depth:]) for path in paths]


def as_id(key: Any) -> str:
    """Gives the text of a video's id.

    >>> as_id(461), as_id(461.0), as_id(("video45",))
    ('461', '461', 'video45')
    """
    if isinstance(key, str):
        return str(key)
    if isinstance(key, tuple) and len(key) == 1:  # as Polars names a group
        return as_id(key[0])
    if getattr(key, "ndim", None) == 0:
        key = key.item()
    if isinstance(key, float) and key.is_integer():
        key = int(key)
    return str(key)


def as_ids(videos: Iterable[Any]) -> list[str]:
    """Gives a list of ids. A lone id is not taken for a list of its letters."""
    return [videos] if isinstance(videos, str) else list(map(as_id, videos))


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
