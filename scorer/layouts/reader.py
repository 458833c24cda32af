"""Reads every file of a set in the layout that claims it."""

import re
from collections.abc import Iterator, Sequence

from scorer.layouts import LAYOUTS
from scorer.layouts.arrays import array_rows
from scorer.layouts.file_per_target import OTHER_AU
from scorer.layouts.job import Job, Part, Rows, Wanted
from scorer.layouts.table import NO_VIDEO, Table
from scorer.layouts.video_names import UNKNOWN, VideoNames
from scorer.limits import MIB
from scorer.problems import Fault, Findings, Unreadable, listed, quoted
from scorer.reading.files import Budget, InputFile
from scorer.reading.matching import DUPLICATE, PAPERWORK, split_path

LARGE_BYTES = MIB // 2
OTHER_VIDEO = Fault(
    "conflicting_names",
    "A file's name and one of its rows point to different videos",
    "Correct the row, or give a table of several videos a name such as predictions.csv.",
)
_CONFIDENCES = re.compile(r"(?:^|[-_. ])scores$", re.IGNORECASE)


def holds_confidences(file: InputFile, wanted: Wanted, videos: VideoNames) -> bool:
    stem = split_path(file.path)[1]
    is_marked = wanted.rules.kind.takes_confidences and _CONFIDENCES.search(stem)
    return bool(is_marked) and not videos.is_known(stem)


class Reader:
    """Yields the rows of many files, and keeps what is needed to explain a gap in them."""

    def __init__(
        self,
        files: Sequence[InputFile],
        wanted: Wanted,
        videos: VideoNames,
        budget: Budget,
        findings: Findings,
    ) -> None:
        self.files, self.findings = files, findings
        is_large = sum(file.size for file in files if file.is_text) > LARGE_BYTES
        self.job = Job(wanted, videos, budget, is_large)
        self.is_lone_file = len(files) == 1
        self.ignored: list[str] = []
        self.unknown_names: dict[str, None] = {}
        self.faulty_videos: set[str] = set()  # whose gaps a reported fault explains
        self.has_faulty_table = False
        self.has_rows = False
        self.stray_findings = Findings()  # in files that may not be meant as data
        self._owners: dict[tuple[int, int | None], str] = {}

    def rows(self) -> Iterator[Rows]:
        for file in self.files:
            try:
                part = self._place(file)
            except Unreadable as error:
                self.findings.add_unreadable(error, None)
                self.has_faulty_table = True
                continue
            if part is None:
                self.ignored.append(file.path)
            else:
                yield from self._rows_of(part)

    def _place(self, file: InputFile) -> Part | None:
        stem = split_path(file.path)[1]
        if not file.is_text or (PAPERWORK.fullmatch(stem) and not self.job.videos.is_known(stem)):
            return None
        part = next(part for place in LAYOUTS if (part := place(file, self.job)))
        return None if part.target == OTHER_AU else part

    def _rows_of(self, part: Part) -> Iterator[Rows]:
        findings, is_used, table = Findings(), False, None
        try:
            if array := array_rows(part, self.job):
                self._claim(part)
                self.has_rows = True
                yield array
                return
            table = Table(part, self.job, findings)
            if table.columns.video is None:
                self._claim(part)
            for rows in table.rows():
                if table.columns.video is not None and table.is_whole:
                    self._check_agreement(table, rows)
                if is_used or rows.videos.max() != UNKNOWN:
                    is_used = self.has_rows = True
                    yield rows
        except Unreadable as error:
            if error.fault is NO_VIDEO and not self.is_lone_file:
                self.ignored.append(part.file.path)
                return
            is_named = part.video and not self.job.videos.is_open
            where = error.detail if is_named else _in_file(error.detail, part.file)
            findings.add(error.fault, part.video if is_named else None, where, error.line)
        if table:
            self.unknown_names |= table.unknown_names
        if part.video is None and not is_used:
            self.ignored.append(part.file.path)
            self.stray_findings.update(findings)
        elif findings:
            self.findings.update(findings)
            if part.video is None or (table and table.columns.video is not None):
                self.has_faulty_table = True
            else:
                self.faulty_videos.add(self.job.videos.ids[self.job.videos.number(part.video)])

    def _claim(self, part: Part) -> None:
        key = self.job.videos.number(part.video or ""), part.target
        if key in self._owners:
            raise Unreadable(DUPLICATE, f"{quoted(self._owners[key])} and {quoted(part.file.path)}")
        self._owners[key] = part.file.path

    def _check_agreement(self, table: Table, rows: Rows) -> None:
        """Refuses rows of another video in a file that is named after one."""
        videos, own = self.job.videos, table.part.video
        if own and videos.is_known(own) and (is_other := rows.videos != videos.find(own)).any():
            row = int(is_other.argmax())
            others = (
                table.unknown_names
                if rows.videos[row] == UNKNOWN
                else [videos.ids[rows.videos[row]]]
            )
            raise Unreadable(
                OTHER_VIDEO, f"it names {quoted(next(iter(others), ''))}", rows.lines[row]
            )

    def remarks(self) -> list[str]:
        """Says what was passed over, since that may be why a video is missing."""
        found = {"These ids are not in the manifest": self.unknown_names, "Ignored": self.ignored}
        return [
            f"{what}: {listed(list(map(quoted, names)), 3)}."
            for what, names in found.items()
            if names
        ]


def _in_file(detail: str, file: InputFile) -> str:
    path = quoted(file.path)
    return path if detail in ("", path) else f"{detail}, in {path}"
