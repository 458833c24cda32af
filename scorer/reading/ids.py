"""Finds videos by their whole id, since in many data sets one id is the start of another."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import repeat

from scorer.limits import MOST_VIDEOS, too_much
from scorer.names import Key, distinct_ids, path_of, words

UNKNOWN = -1
MOST_FOLDERS = 8
_ID_AS_FLOAT = re.compile(r"(\d{1,15})\.0")  # more digits than these do not survive in a float
_ANY_ENDING = re.compile(r"\.[A-Za-z]\w{0,7}$")


class VideoIds:
    """Numbers the videos. Without a list of them, every new id is taken for a further video."""

    def __init__(self, known: Sequence[str] | None) -> None:
        self.is_open = known is None
        self.known = tuple(known or ())
        self.unknown: dict[str, None] = {}  # the names that were met and are no video's
        self.taken_for_one: list[list[str]] = []  # pairs of paths that may be two videos
        self._by_text = _places_of(self.known)
        self._by_path: dict[tuple[Key, ...], int] = {}
        self._paths: list[tuple[str, ...]] = []
        self._first_names: dict[int, tuple[str, str]] = {}

    def find(self, name: str, subject: str = "") -> int:
        """Gives a video's number, whatever the letter case, punctuation, folders and ending."""
        if name in self._by_text:
            return self._by_text[name]
        path = _path(name, subject)
        if self.is_open:
            return self._by_path.get(tuple(map(words, path)), UNKNOWN)
        whole = unicodedata.normalize("NFC", name).replace("\\", "/").rpartition("/")[2]
        for last in dict.fromkeys([whole, path[-1], _ANY_ENDING.sub("", path[-1]), id_of(whole)]):
            for start in range(max(0, len(path) - MOST_FOLDERS), len(path)):
                number = self._by_words.get(words("_".join([*path[start:-1], last])), UNKNOWN)
                if number != UNKNOWN:
                    return number
        return UNKNOWN

    def number(self, name: str, subject: str = "") -> int:
        """Gives the number of the video that a row or a key names, and notes it if it is new."""
        if not self.is_open:
            if (number := self.find(name, subject)) == UNKNOWN:
                self.unknown[f"{subject}/{name}" if subject else name] = None
            return number
        path = _path(name, subject)
        number = self._by_path.setdefault(tuple(map(words, path)), len(self._paths))
        if number == MOST_VIDEOS:
            raise too_much(MOST_VIDEOS, "videos")
        if number == len(self._paths):
            self._paths.append(path)
        return number

    def numbers(self, names: Sequence[str], subjects: Sequence[str]) -> list[int]:
        """Gives `number` for each name and its subject. Most are spelled just as their id is."""
        joined = map("_".join, zip(subjects, names, strict=True)) if any(subjects) else names
        numbers = list(map(self._by_text.get, joined, repeat(UNKNOWN)))
        for at in [at for at, number in enumerate(numbers) if number == UNKNOWN]:
            numbers[at] = self.number(names[at], subjects[at])
            self._note_spelling(numbers[at], (names[at], subjects[at]))
        return numbers

    def _note_spelling(self, number: int, name: tuple[str, str]) -> None:
        """Notes two names of one video that differ in a folder or a subject that both have."""
        first = self._first_names.setdefault(number, name)
        if first != name and number != UNKNOWN:
            paths = _path(*first), _path(*name)
            folders = zip(*(path[-2::-1] for path in paths), strict=False)
            if any(words(one) != words(other) for one, other in folders):
                self.taken_for_one.append(["/".join(path) for path in paths])

    def is_known(self, name: str) -> bool:
        return words(name) in self._by_words

    def names(self) -> Sequence[str]:
        """Gives the id of each number. New ones keep the folders that tell them apart."""
        return distinct_ids(self._paths) if self.is_open else self.known

    def is_written_so(self, cell: str) -> bool:
        return cell in self._by_text

    @cached_property
    def _by_words(self) -> dict[Key, int]:
        return _index_of(self.known)


@lru_cache(maxsize=8)  # a test set is read against many times
def _places_of(known: tuple[str, ...]) -> dict[str, int]:
    return {video: number for number, video in enumerate(known)}


@lru_cache(maxsize=8)
def _index_of(known: tuple[str, ...]) -> dict[Key, int]:
    """Indexes ids of digits also without their leading zeros, which spreadsheets drop."""
    shortened: dict[Key, int] = {}
    for number, video in enumerate(known):
        if video.isdecimal():
            key = (video.lstrip("0") or "0",)
            shortened[key] = UNKNOWN if key in shortened else number
    composed = (unicodedata.normalize("NFC", video) for video in known)
    return shortened | {words(video): number for number, video in enumerate(composed)}


def id_of(cell: str) -> str:
    """Restores an id of digits that was read as a float, such as 12.0."""
    found = _ID_AS_FLOAT.fullmatch(cell)
    return found[1] if found else cell


def _path(name: str, subject: str) -> tuple[str, ...]:
    *folders, last = path_of(name)
    return (*folders, id_of(subject), last) if words(subject) else (*folders, last)
