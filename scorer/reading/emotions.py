"""Reads emotions: one word in a file for each video, or one table for all of them."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from scorer.names import VideoIndex, fera_id, id_in_cell, words
from scorer.problems import Fault, Findings, Unreadable, listed, quoted
from scorer.protocol import EmotionProtocol
from scorer.reading.au_layout import NUMBER
from scorer.reading.entries import Allowance, Entry
from scorer.reading.matching import wrong_track
from scorer.reading.text import PADDING, TRAILING, cells_of, content_lines

Row = tuple[int, list[str]]

_HEADING = re.compile(r"|[0x]|v1|var1|.*(?:emotion|label|predict|class).*|pred|result", re.I)
_VIDEO_HEADING = re.compile(r"(?:video|clip|file).*|id|name", re.I)
AMBIGUOUS = Fault(
    "ambiguous_table",
    "More than one column of the table holds emotions",
    "Keep two columns: the video and its emotion.",
)
TWO_ROWS = Fault("duplicate_video", "The table has two rows for one video", "Keep one of them.")


def _one_word(protocol: EmotionProtocol) -> str:
    return f"Write exactly one of these words: {', '.join(protocol.emotions)}."


def emotion_index(word: str, protocol: EmotionProtocol, line: int | None = None) -> int:
    index = protocol.index_of(word)
    if index is not None:
        return index
    close = difflib.get_close_matches(word[:50].casefold(), protocol.emotions, n=1)
    detail = quoted(word) + (f", perhaps {close[0]}" if close else "") if word else "empty"
    fault = Fault("unknown_emotion", "An emotion is unknown", _one_word(protocol))
    raise Unreadable(fault, detail, line)


def read_word(entry: Entry, video: str, protocol: EmotionProtocol, allowance: Allowance) -> int:
    lines = list(islice(content_lines(entry, allowance), 20))
    if not lines:
        raise Unreadable(Fault("empty_file", "A file is empty", _one_word(protocol)))
    *above, last = lines
    whole = last.text.strip(TRAILING + PADDING)
    cells = [whole] if protocol.index_of(whole) is not None else cells_of(last.text)
    if sum(bool(NUMBER.fullmatch(cell)) for cell in cells[:50]) >= 12:
        raise Unreadable(wrong_track("emotion"), "a table of numbers", lines[0].number)
    # pandas and R put a row number in front of the word, and a heading above it.
    while len(cells) > 1 and (cells[0] in ("", "0", "1", "[1]") or words(cells[0]) == words(video)):
        cells.pop(0)
    earlier = [cells_of(line.text) or [""] for line in above]
    is_headed = not earlier or (
        _HEADING.fullmatch(earlier[-1][-1])
        and all(protocol.index_of(row[-1]) is None for row in earlier)
    )
    if len(cells) > 1 or not is_headed or len(lines) == 20:
        fault = Fault("several_words", "A file holds more than one word", _one_word(protocol))
        found = [quoted(line.text.strip()) for line in lines]
        raise Unreadable(fault, listed(found, 3), last.number if is_headed else lines[1].number)
    return emotion_index(cells[0] if cells else "", protocol, last.number)


class EmotionTable:
    """A file that may list videos beside emotions. Its columns are told by what they hold."""

    def __init__(self, entry: Entry, protocol: EmotionProtocol, allowance: Allowance) -> None:
        self.entry, self.protocol = entry, protocol
        try:
            lines = list(content_lines(entry, allowance))
        except Unreadable:
            lines = []
        self.rows: list[Row] = [(line.number, cells_of(line.text)[:64]) for line in lines]
        self.emotion_columns = Counter(
            at
            for _, cells in self.rows
            if len(cells) > 1
            for at, cell in enumerate(cells)
            if protocol.index_of(cell) is not None
        )

    def discover_videos(self) -> list[str]:
        """The ids in a table of labels: the column of distinct names, sooner than of numbers."""
        column = self.emotion_columns.most_common(1)[0][0]
        start = next(at for at, (_, cells) in enumerate(self.rows) if self._is_labelled(cells))
        while start and any(map(fera_id, self.rows[start - 1][1])):
            start -= 1
        body = [cells for _, cells in self.rows[start:]]
        heading = self.rows[start - 1][1] if start else []
        heading = [""] * (len(body[0]) - len(heading)) + heading

        def likeness(at: int) -> tuple[int, bool, int, bool]:
            names = {_cell(cells, at) for cells in body}
            return (
                sum(bool(fera_id(name)) for name in names),
                bool(_VIDEO_HEADING.fullmatch(_cell(heading, at))),
                len(names),
                not all(map(NUMBER.fullmatch, names)),
            )

        best = max((at for at in range(len(body[0])) if at != column), key=likeness)
        ids = (fera_id(_cell(cells, best)) or id_in_cell(_cell(cells, best)) for cells in body)
        return list({words(video): video for video in ids if words(video)}.values())

    def _is_labelled(self, cells: list[str]) -> bool:
        return len(cells) > 1 and any(self.protocol.index_of(cell) is not None for cell in cells)

    def read(
        self, videos: Sequence[str], index: VideoIndex, findings: Findings
    ) -> tuple[dict[str, int], list[str]] | None:
        """Emotions by video and the rows left unused, or None if no row names a video."""
        named = [
            {
                at: found[0]
                for at, cell in enumerate(cells)
                if len(found := index.find(cell)[0]) == 1
            }
            for _, cells in self.rows
        ]
        votes = Counter(at for row in named for at in row)
        if not votes:
            return None
        video_column = max(votes, key=lambda at: (votes[at], at))
        candidates = [at for at in self.emotion_columns if at != video_column]
        if len(candidates) > 1:
            numbers = " and ".join(str(at + 1) for at in sorted(candidates))
            raise AMBIGUOUS.refusal(f"columns {numbers} of {quoted(self.entry.path)}")
        column = candidates[0] if candidates else video_column + 1

        emotions: dict[str, int] = {}
        lines: dict[str, int] = {}
        unused = []
        for (number, cells), row in zip(self.rows, named, strict=True):
            video = row.get(video_column)
            if video is None:
                if self._is_labelled(cells):
                    unused.append(f"{self.entry.path} line {number}")
            elif video in lines:
                findings.add(TWO_ROWS, video, f"first on line {lines[video]}", number)
            else:
                lines[video] = number
                try:
                    emotions[video] = emotion_index(_cell(cells, column), self.protocol, number)
                except Unreadable as error:
                    findings.add_unreadable(error, video)
        missing = Fault(
            "missing_video",
            "A video is missing from the table",
            "Add a row with its id and its emotion.",
        )
        for video in videos:
            if video not in lines:
                findings.add(missing, video)
        return emotions, unused


def _cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""
