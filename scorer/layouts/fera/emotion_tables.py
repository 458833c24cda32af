"""Reads one table of videos and emotions. Its columns are told by what they hold."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from scorer.layouts.fera.emotions import EMOTION_HEADING, emotion_index, several_words
from scorer.limits import MOST_VIDEOS, too_large
from scorer.names import VideoIndex, fera_id, id_in_cell, words
from scorer.problems import Fault, Findings, Unreadable, listed, quoted, shortened
from scorer.reading.files import Budget, InputFile
from scorer.reading.text import cells_of, content_lines
from scorer.reading.values import is_value
from scorer.rules.rules import Rules

MOST_ROWS = 3 * MOST_VIDEOS  # room for rows of other splits
_VIDEO_HEADING = re.compile(r"(?:video|clip|file)s?(?:.?(?:id|name))?|id|name", re.I)
AMBIGUOUS = Fault(
    "ambiguous_table",
    "More than one column of the table holds emotions",
    "Keep two columns: the video and its emotion.",
)
TWO_ROWS = Fault("duplicate_video", "The table has two rows for one video", "Keep one of them.")


class Row(NamedTuple):
    line: int
    cells: list[str]
    emotions: list[int]  # the positions of the cells that hold one

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""


class EmotionTable:
    def __init__(self, file: InputFile, rules: Rules, budget: Budget) -> None:
        self.file, self.rules = file, rules
        self.rows: list[Row] = []
        self.error: Unreadable | None = None
        try:
            lines = list(islice(content_lines(file, budget), MOST_ROWS + 1))
        except Unreadable as error:
            lines, self.error = [], error
        if len(lines) > MOST_ROWS:
            raise too_large("A table", MOST_ROWS, "rows").refusal()
        for number, text in lines:
            cells = cells_of(text)[:32]
            emotions = [at for at, cell in enumerate(cells) if rules.index_of(cell) is not None]
            self.rows.append(Row(number, cells, emotions if len(cells) > 1 else []))
        self.emotion_columns = Counter(at for row in self.rows for at in row.emotions)

    def discover_videos(self) -> list[str]:
        """The ids in a table of labels: the column of distinct names, sooner than of numbers."""
        column = self.emotion_columns.most_common(1)[0][0]
        start = next((at for at, row in enumerate(self.rows) if row.emotions == [column]), None)
        if start is None:
            return []
        width = len(self.rows[start].cells)
        start = _first_row(self.rows[:start], width, column)
        body, above = self.rows[start:], self.rows[start - 1].cells if start else []
        heading = [""] * (width - len(above)) + above

        def likeness(at: int) -> tuple[int, bool, int, bool]:
            names = {row.cell(at) for row in body}
            return (
                sum(bool(fera_id(name)) for name in names),
                bool(_VIDEO_HEADING.fullmatch(heading[at])),
                len(names),
                not all(map(is_value, names)),
            )

        best = max((at for at in range(width) if at != column), key=likeness)
        ids = (fera_id(row.cell(best)) or id_in_cell(row.cell(best)) for row in body)
        return list({words(video): video for video in ids if words(video)}.values())

    def read(
        self, videos: Sequence[str], index: VideoIndex, findings: Findings
    ) -> tuple[dict[str, int], list[str]] | None:
        """Emotions by video and the rows left unused, or None if no row names a video."""
        named = [_videos_in(row, index) for row in self.rows]
        votes = Counter(at for found in named for at in found)
        if not votes:
            return None
        video_column = max(votes, key=lambda at: (votes[at], at))
        rows: dict[str, Row] = {}
        unused = []
        for row, found in zip(self.rows, named, strict=True):
            if (video := found.get(video_column)) is None:
                if len(row.emotions) == 1:
                    unused.append(f"{self.file.path} line {row.line}")
            elif rows.setdefault(video, row) is not row:
                findings.add(TWO_ROWS, video, f"first on line {rows[video].line}", row.line)

        column = self._emotion_column(list(rows.values()), video_column)
        remedy = "Add a row with its id and its emotion."
        if unused:
            remedy += f" These rows name no video: {listed(list(map(shortened, unused)))}."
        no_row = Fault("missing_video", "A video is missing from the table", remedy)
        emotions = {}
        for video in videos:
            if video not in rows:
                findings.add(no_row, video)
                continue
            row = rows[video]
            if len(set(row.emotions) - {video_column}) > 1:
                findings.add(several_words(self.rules), video, "", row.line)
            try:
                emotions[video] = emotion_index(row.cell(column), self.rules, row.line)
            except Unreadable as error:
                findings.add_unreadable(error, video)
        return emotions, unused

    def refuse_if_meant(self, videos: Sequence[str]) -> None:
        """For the only file sent, which names no video: says why, if it was meant as the table."""
        if self.error:
            raise self.error.fault.refusal(self.error.detail)
        if row := next((row for row in self.rows if row.emotions), None):
            remedy = f"Give each row its video's id as the manifest has it, such as {videos[0]}."
            raise Fault("missing_video", "No row of the table names a video", remedy).refusal(
                f"line {row.line} of {quoted(self.file.path)} reads {quoted(', '.join(row.cells))}"
            )

    def _emotion_column(self, rows: list[Row], video_column: int) -> int:
        votes = Counter(at for row in rows for at in row.emotions if at != video_column)
        if len(full := sorted(at + 1 for at in votes if 2 * votes[at] > len(rows))) > 1:
            columns = " and ".join(map(str, full))
            raise AMBIGUOUS.refusal(f"columns {columns} of {quoted(self.file.path)}")
        if votes:
            return votes.most_common(1)[0][0]
        # No cell is an emotion, so the one beside the video is shown in the refusal.
        is_last = video_column > 0 and not rows[0].cell(video_column + 1)
        return video_column - 1 if is_last else video_column + 1


def _videos_in(row: Row, index: VideoIndex) -> dict[int, str]:
    found = {at: index.find(cell[-260:])[0] for at, cell in enumerate(row.cells)}
    return {at: videos[0] for at, videos in found.items() if len(videos) == 1}


def _first_row(above: list[Row], width: int, column: int) -> int:
    """Where the data starts, given the rows above the first good one, which may be faulty data."""
    headers = [at for at, row in enumerate(above) if _is_header(row, column)]
    start = len(above)
    if headers and len(above[headers[-1]].cells) in (width, width - 1):
        return headers[-1] + 1
    while start and (_has_fera_id(row := above[start - 1]) or len(row.cells) == width):
        start -= 1
    return start


def _is_header(row: Row, column: int) -> bool:
    return not _has_fera_id(row) and bool(
        EMOTION_HEADING.fullmatch(row.cell(column))
        or any(map(_VIDEO_HEADING.fullmatch, row.cells))
        or row.cells[-2:] in (["0", "1"], ["V1", "V2"], ["Var1", "Var2"])
    )


def _has_fera_id(row: Row) -> bool:
    return any(fera_id(cell) == cell.lower() for cell in row.cells)
