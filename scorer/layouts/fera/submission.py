"""Reads a whole set of FERA's files: predictions against a manifest, or labels that define one."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.layouts.fera.au_track import read_aus
from scorer.layouts.fera.emotion_track import FEW_FILES, read_emotions, tables_among
from scorer.layouts.fera.state import Contents, Reading
from scorer.layouts.headings import is_header, name_key, role_of
from scorer.layouts.job import Wanted
from scorer.names import VideoIndex, fera_id, id_in_cell, in_order, is_media_file, is_video_file
from scorer.problems import Fault, Findings, Unreadable, listed, quoted, shortened
from scorer.reading.files import Budget, InputFile
from scorer.reading.matching import check_label_ids, discover_videos, is_paperwork, match_files
from scorer.reading.text import cells_of, content_lines
from scorer.rules.rules import Rules

LINES_TO_JUDGE = 10


def claims(
    wanted: Wanted, files: Sequence[InputFile], budget: Budget, videos: Sequence[str] | None
) -> bool:
    """Says whether these are FERA's own files, and not one of the strict layouts."""
    rules = wanted.rules
    is_plain = not wanted.is_truth or (rules.missing is None and rules.active_from is None)
    if not (rules.file_suffix and is_plain):
        return False
    texts = list(islice((f for f in files if f.is_text and not is_paperwork(f)), FEW_FILES + 1))
    if not rules.columns and any(file.has_ending(".npy") for file in texts):
        return False
    if len(texts) > FEW_FILES:
        return True
    index = VideoIndex(videos or ())
    if any(fera_id(file.path) or index.find(file.path)[0] for file in texts):
        return True
    return not any(_is_strict_table(file, wanted, budget) for file in texts)


def _is_strict_table(file: InputFile, wanted: Wanted, budget: Budget) -> bool:
    """Says whether a file is one table of all videos' frames, or of their probabilities."""
    rules = wanted.rules
    try:
        rows = [cells_of(line.text) for line in islice(content_lines(file, budget), LINES_TO_JUDGE)]
    except Unreadable:
        return False
    headers = [row for row in rows if row and is_header(row, wanted)]
    if rules.columns:
        return any("video" in map(role_of, names) for names in headers)
    answers = [row for row in rows if row not in headers]
    if any(rules.index_of(cell) is not None for row in answers for cell in row):
        return False
    classes = set(map(name_key, rules.classes))
    return any(classes <= set(map(name_key, names)) for names in headers)


def read_predictions(manifest: Manifest, files: Sequence[InputFile], budget: Budget) -> Predictions:
    contents = _read(files, manifest.videos, manifest.rules, budget, manifest)
    ordered = [contents.labels[video] for video in manifest.videos]
    if manifest.rules.columns:
        values = np.concatenate(ordered).T[manifest.rules.scored_columns]
    else:
        values = np.array([ordered])
    return Predictions(
        manifest, values, contents.confidences, contents.ignored, suspicions=contents.suspicions
    )


def read_truth(
    rules: Rules, everything: Sequence[InputFile], budget: Budget, videos: Sequence[str] | None
) -> Truth:
    files = [file for file in everything if not is_media_file(file.path)]
    videos = in_order(_discover(everything, rules, budget) if videos is None else videos)
    if not videos:
        remedy = f"Give each video a text file named like test_001-{_track(rules)}.dat."
        names = listed([quoted(file.path) for file in files])
        fault = Fault("no_labels", "No label files were found", remedy)
        raise fault.refusal(names and f"ignored {names}")
    check_label_ids(videos)
    contents = _read(files, videos, rules, budget, None)
    tables = [np.atleast_2d(contents.labels[video]) for video in videos]
    manifest = Manifest(rules, videos, tuple(map(len, tables)))
    return Truth(manifest, np.concatenate(tables).T, ignored=contents.ignored)


def _track(rules: Rules) -> str:
    return "au" if rules.columns else "emotion"


def _discover(everything: Sequence[InputFile], rules: Rules, budget: Budget) -> list[str]:
    files = [file for file in everything if file.is_text]
    videos = list(discover_videos(files, _track(rules)))
    if not rules.columns and len(videos) <= FEW_FILES:
        for table in tables_among(files, rules, budget):
            if table.emotion_columns and len(found := table.discover_videos()) > len(videos):
                videos = found
    # A video that lies there without labels is a gap in the set, not a stray file.
    known = VideoIndex(videos)
    filmed = (fera_id(id_in_cell(file.path)) for file in everything if is_video_file(file.path))
    return videos + sorted({video for video in filmed if video and not known.find(video)[0]})


def _read(
    files: Sequence[InputFile],
    videos: Sequence[str],
    rules: Rules,
    budget: Budget,
    manifest: Manifest | None,
) -> Contents:
    index, findings = manifest.index if manifest else VideoIndex(videos), Findings()
    matches = match_files(files, index, _track(rules), findings)
    if manifest is None or not rules.columns:
        matches.strays += matches.confidences.values()
        matches.confidences.clear()
    reading = Reading(videos, index, matches, budget, findings)
    with findings.kept_in_refusals():
        contents = (
            read_aus(reading, rules, manifest) if rules.columns else read_emotions(reading, rules)
        )
    findings.refuse_if_any()
    ignored = sorted(file.path for file in matches.strays) + contents.ignored
    contents.ignored = list(map(shortened, ignored))
    return contents
