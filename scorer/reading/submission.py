"""Reads a whole set of files: predictions against a manifest, or labels that define one."""

from collections.abc import Sequence

from scorer.limits import LABEL_LIMITS
from scorer.manifest import Manifest, check_ids
from scorer.names import VideoIndex, fera_id, id_in_cell, in_order, is_video_file
from scorer.problems import Fault, Findings, Refused, listed, quoted, shortened
from scorer.protocol import AuProtocol, EmotionProtocol, Protocol
from scorer.reading.au_track import read_aus
from scorer.reading.emotion_track import FEW_FILES, read_emotions, tables_among
from scorer.reading.files import Budget, InputFile
from scorer.reading.matching import discover_videos, match_files
from scorer.reading.sources import Source, open_source
from scorer.reading.state import Contents, Reading

BAD_IDS = Fault("bad_video_id", "The videos' ids cannot be used", "Rename the files.")


def read_submission(manifest: Manifest, source: Source) -> Contents:
    budget = Budget(manifest.limits)
    with open_source(source, budget) as files:
        return _read(files, manifest.videos, manifest.protocol, budget, manifest)


def read_labels(protocol: Protocol, source: Source, videos: Sequence[str] | None) -> Contents:
    budget = Budget(LABEL_LIMITS, beside_media=True)
    with open_source(source, budget) as everything:
        files = [file for file in everything if not is_video_file(file.path)]
        videos = in_order(_discover(everything, protocol, budget) if videos is None else videos)
        if not videos:
            remedy = f"Give each video a text file named like test_001-{protocol.track}.dat."
            names = listed([quoted(file.path) for file in files])
            fault = Fault("no_labels", "No label files were found", remedy)
            raise fault.refusal(names and f"ignored {names}")
        try:
            check_ids(videos)
        except ValueError as error:
            raise BAD_IDS.refusal(str(error).rstrip(".")) from error
        return _read(files, videos, protocol, budget, None)


def _discover(everything: list[InputFile], protocol: Protocol, budget: Budget) -> list[str]:
    files = [file for file in everything if not is_video_file(file.path)]
    videos = list(discover_videos(files, protocol.track))
    if isinstance(protocol, EmotionProtocol) and len(videos) <= FEW_FILES:
        for table in tables_among(files, protocol, budget):
            if table.emotion_columns and len(found := table.discover_videos()) > len(videos):
                videos = found
    # A video that lies there without labels is a gap in the set, not a stray file.
    known = VideoIndex(videos)
    filmed = (fera_id(id_in_cell(e.path)) for e in everything if is_video_file(e.path))
    return videos + sorted({video for video in filmed if video and not known.find(video)[0]})


def _read(
    files: list[InputFile],
    videos: Sequence[str],
    protocol: Protocol,
    budget: Budget,
    manifest: Manifest | None,
) -> Contents:
    index, findings = manifest.index if manifest else VideoIndex(videos), Findings()
    matches = match_files(files, index, protocol.track, findings)
    if manifest is None or isinstance(protocol, EmotionProtocol):
        matches.strays += matches.confidences.values()
        matches.confidences.clear()
    reading = Reading(videos, index, matches, budget, findings)
    try:
        if isinstance(protocol, AuProtocol):
            contents = read_aus(reading, protocol, manifest)
        else:
            contents = read_emotions(reading, protocol)
    except Refused as refusal:
        # Damage and limits end the reading, and explain more than what was found before.
        raise Refused(refusal.problems + findings.problems()) from refusal
    findings.refuse_if_any()
    ignored = sorted(file.path for file in matches.strays) + contents.ignored
    contents.ignored = list(map(shortened, ignored))
    return contents
