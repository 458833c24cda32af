"""Reads a whole set of files: predictions against a manifest, or labels that define one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.limits import LABEL_LIMITS
from scorer.manifest import Manifest, check_ids
from scorer.names import VideoIndex, fera_id, id_in_cell, in_order, is_video_file
from scorer.problems import Fault, Findings, Refused, Unreadable, listed, quoted, shortened
from scorer.protocol import FERA_EMOTION, AuProtocol, EmotionProtocol, Protocol
from scorer.reading.au_confidences import ConfidenceReader
from scorer.reading.au_labels import LabelReader
from scorer.reading.emotion_tables import EmotionTable
from scorer.reading.emotions import read_word
from scorer.reading.entries import Allowance, Entry
from scorer.reading.matching import (
    Matches,
    discover_videos,
    is_paperwork,
    match_files,
    report_missing,
    wrong_track,
)
from scorer.reading.misplaced import report_misplaced
from scorer.reading.sources import Source, open_source

# No more files than this may well be one table of emotions and some strays.
FEW_FILES = 5
SOME_CONFIDENCES = Fault(
    "missing_confidences",
    "Confidences are missing, though other videos have them",
    "Give <video>-au-scores.dat for every video, or for none.",
)
TWO_TABLES = Fault("duplicate_video", "There is more than one table of emotions", "Send only one.")
BAD_IDS = Fault("bad_video_id", "The videos' ids cannot be used", "Rename the files.")


@dataclass
class Contents:
    """`labels` holds, for each video, a bool table of frames x columns or an emotion's index."""

    labels: dict[str, Any] = field(default_factory=dict)
    confidences: NDArray[np.float64] | None = None
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_submission(manifest: Manifest, source: Source) -> Contents:
    allowance = Allowance(manifest.limits)
    with open_source(source, allowance) as entries:
        return _Reading(manifest.protocol, allowance, manifest).run(entries, manifest.videos)


def read_labels(protocol: Protocol, source: Source, videos: Sequence[str] | None) -> Contents:
    allowance = Allowance(LABEL_LIMITS, beside_videos=True)
    with open_source(source, allowance) as everything:
        entries = [entry for entry in everything if not is_video_file(entry.path)]
        reading = _Reading(protocol, allowance, None)
        videos = in_order(reading.discover(entries, everything) if videos is None else videos)
        try:
            check_ids(videos)
        except ValueError as error:
            if videos:
                raise BAD_IDS.refusal(str(error).rstrip(".")) from error
            remedy = f"Give each video a text file named like test_001-{protocol.track}.dat."
            names = listed([quoted(entry.path) for entry in entries])
            fault = Fault("no_labels", "No label files were found", remedy)
            raise fault.refusal(names and f"ignored {names}") from error
        return reading.run(entries, videos)


class _Reading:
    def __init__(self, protocol: Protocol, allowance: Allowance, manifest: Manifest | None) -> None:
        self.protocol, self.allowance, self.manifest = protocol, allowance, manifest
        self.findings, self.contents = Findings(), Contents()

    def discover(self, entries: list[Entry], everything: list[Entry]) -> list[str]:
        videos = list(discover_videos(entries, self.protocol.track))
        if isinstance(self.protocol, EmotionProtocol) and len(videos) <= FEW_FILES:
            for table in self.tables(entries, self.protocol):
                if table.emotion_columns and len(found := table.discover_videos()) > len(videos):
                    videos = found
        # A video that lies there without labels is a gap in the set, not a stray file.
        known = VideoIndex(videos)
        filmed = (fera_id(id_in_cell(e.path)) for e in everything if is_video_file(e.path))
        return videos + sorted({video for video in filmed if video and not known.find(video)[0]})

    def run(self, entries: list[Entry], videos: Sequence[str]) -> Contents:
        index = self.manifest.index if self.manifest else VideoIndex(videos)
        matches = match_files(entries, index, self.protocol.track, self.findings)
        if self.manifest is None or isinstance(self.protocol, EmotionProtocol):
            matches.strays += matches.confidences.values()
            matches.confidences.clear()
        try:
            if isinstance(self.protocol, AuProtocol):
                self.read_aus(videos, matches, self.protocol)
            elif matches.labels or not self.read_table(videos, index, matches, self.protocol):
                self.read_words(videos, matches, self.protocol)
        except Refused as refusal:
            # Damage and limits end the reading, and explain more than what was found before.
            raise Refused(refusal.problems + self.findings.problems()) from refusal
        self.findings.refuse_if_any()
        ignored = sorted(entry.path for entry in matches.strays) + self.contents.ignored
        self.contents.ignored = list(map(shortened, ignored))
        return self.contents

    def read_aus(self, videos: Sequence[str], matches: Matches, protocol: AuProtocol) -> None:
        if not matches.labels and not matches.other_track:
            for stray in self.tables(matches.strays[:FEW_FILES], FERA_EMOTION):
                if stray.emotion_columns:
                    raise wrong_track("au").refusal(quoted(stray.entry.path))
        report_missing(videos, matches, "au", self.findings)
        frames = self.manifest.frame_counts if self.manifest else {}
        tables, unmasked = self.contents.labels, {}
        for video, entry in matches.labels.items():
            reader = LabelReader(video, frames.get(video), protocol, self.allowance, self.findings)
            table = reader.read(entry)
            if table is not None:
                tables[video] = table
                if len(reader.layout.aus) < protocol.columns:
                    unmasked[video] = set(reader.layout.aus.values())
        for mask in protocol.masks:
            if without := [video for video, given in unmasked.items() if mask.when not in given]:
                self.contents.notes.append(
                    f"The labels of {listed(in_order(without))} have no column {mask.when}, so none"
                    f" of their frames is dropped for {listed([f'AU{au}' for au in mask.drops])}."
                )
        if tables:
            active = np.array([table.any(axis=0) for table in tables.values()])
            report_misplaced(list(tables), active, protocol, self.findings)
        if self.manifest and matches.confidences:
            self.read_confidences(self.manifest, matches, protocol)

    def read_confidences(self, manifest: Manifest, matches: Matches, protocol: AuProtocol) -> None:
        confidences = self.contents.confidences = np.empty((len(protocol.aus), manifest.bounds[-1]))
        for video in matches.labels.keys() - matches.confidences.keys():
            self.findings.add(SOME_CONFIDENCES, video)
        for video, entry in matches.confidences.items():
            frames = manifest.frame_counts[video]
            reader = ConfidenceReader(video, frames, protocol, self.allowance, self.findings)
            table = reader.read(entry)
            if table is not None:
                confidences[:, manifest.spans[video]] = table.T

    def read_words(
        self, videos: Sequence[str], matches: Matches, protocol: EmotionProtocol
    ) -> None:
        report_missing(videos, matches, "emotion", self.findings)
        for video, entry in matches.labels.items():
            try:
                self.contents.labels[video] = read_word(entry, video, protocol, self.allowance)
            except Unreadable as error:
                self.findings.add_unreadable(error, video)

    def tables(self, entries: list[Entry], protocol: EmotionProtocol) -> list[EmotionTable]:
        texts = [entry for entry in entries if entry.is_text]
        texts = [entry for entry in texts if len(texts) == 1 or not is_paperwork(entry)]
        return [EmotionTable(entry, protocol, self.allowance) for entry in texts]

    def read_table(
        self, videos: Sequence[str], index: VideoIndex, matches: Matches, protocol: EmotionProtocol
    ) -> bool:
        """Whether one of the files that name no video is a table of all of them."""
        if matches.other_track:
            return False
        tables = self.tables(matches.strays, protocol)
        tables = [table for table in tables if table.emotion_columns] or tables[:1]
        if len(tables) > 1:
            raise TWO_TABLES.refusal(listed([quoted(table.entry.path) for table in tables]))
        found = tables[0].read(videos, index, self.findings) if tables else None
        if found:
            self.contents.labels, self.contents.ignored = found
            matches.strays.remove(tables[0].entry)
        return bool(found)
