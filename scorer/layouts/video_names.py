"""Finds videos by their whole id, since in many data sets one id is the start of another."""

import re
import unicodedata
from collections.abc import Sequence

from scorer.limits import MOST_VIDEOS, too_much
from scorer.names import Key, id_in_cell, words

UNKNOWN = -1
# A word at the end of a file's name that says what the file holds, and not which video.
ROLE = re.compile(
    r"(?:^|[-_. ]+)(?:aus?|emotions?|labels?|(?:ground.?)?truth|gt|pred(?:ictions?)?|scores)$", re.I
)
_ID_AS_FLOAT = re.compile(r"(\d{1,15})\.0")  # more digits than these do not survive in a float


class VideoNames:
    """Numbers the videos. Without a list of them, every new id is taken for a further video."""

    def __init__(self, known: Sequence[str] | None) -> None:
        self.is_open = known is None
        self.ids = list(known or ())
        self._by_text = {video: number for number, video in enumerate(self.ids)}
        self._by_words: dict[Key, int] = {}

    def find(self, name: str) -> int:
        """Returns a known video's number, whatever the letter case and punctuation."""
        if name in self._by_text:
            return self._by_text[name]
        if not self._by_words:
            self._by_words = _by_words(self.ids)
        number = self._by_words.get(words(_composed(id_in_cell(name))), UNKNOWN)
        if number == UNKNOWN and (found := _ID_AS_FLOAT.fullmatch(name)):
            return self.find(found[1])
        return number

    def number(self, name: str) -> int:
        """Returns the number of the video that a cell or a path names."""
        number = self.find(name)
        if number != UNKNOWN or not self.is_open:
            return number
        if len(self.ids) == MOST_VIDEOS:
            raise too_much(MOST_VIDEOS, "videos")
        video = _composed(id_in_cell(name))
        number = self._by_text[video] = self._by_words[words(video)] = len(self.ids)
        self.ids.append(video)
        return number

    def in_stem(self, stem: str) -> str | None:
        """Returns the id in a name such as video45 or video45_labels."""
        if self.is_open:
            return ROLE.sub("", stem) or None
        while (number := self.find(stem)) == UNKNOWN:
            stem, found = ROLE.subn("", stem)
            if not found:
                return None
        return self.ids[number]

    def is_known(self, name: str) -> bool:
        return not self.is_open and self.find(name) != UNKNOWN


def _composed(name: str) -> str:
    """Joins letters and their accents, which macOS keeps apart in file names."""
    return unicodedata.normalize("NFC", name)


def _by_words(videos: Sequence[str]) -> dict[Key, int]:
    """Indexes ids of digits also without their leading zeros, which spreadsheets drop."""
    shortened: dict[Key, int] = {}
    for number, video in enumerate(videos):
        if video.isdecimal():
            key = (video.lstrip("0") or "0",)
            shortened[key] = UNKNOWN if key in shortened else number
    return shortened | {words(_composed(video)): number for number, video in enumerate(videos)}
