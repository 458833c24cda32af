"""Reads predictions in any layout. It sees the manifest, and never the labels."""

from collections.abc import Sequence

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.layouts.faults import missing_video
from scorer.layouts.grid import Grid
from scorer.layouts.job import Wanted
from scorer.layouts.places import manifest_keys
from scorer.layouts.reader import Reader, holds_confidences
from scorer.layouts.video_names import VideoNames
from scorer.problems import Findings, quoted, shortened
from scorer.reading.files import Budget, InputFile


def read_predictions(manifest: Manifest, files: Sequence[InputFile], budget: Budget) -> Predictions:
    rules, videos, findings = manifest.rules, VideoNames(manifest.videos), Findings()
    keys = manifest_keys(manifest)

    def read(chosen: list[InputFile], wanted: Wanted) -> tuple[Reader, Grid]:
        reader = Reader(chosen, wanted, videos, budget, findings)
        grid = Grid(wanted, manifest.videos, keys, findings)
        for rows in reader.rows():
            grid.add(rows)
        return reader, grid

    wanted = Wanted(rules)
    marked = [file for file in files if file.is_text and holds_confidences(file, wanted, videos)]
    marked_paths = {file.path for file in marked}
    with findings.kept_in_refusals():
        reader, grid = read([file for file in files if file.path not in marked_paths], wanted)
        ignored, confidences = reader.ignored, None
        suspicions = grid.suspicions()
        remarks = [f"{quoted(file.path)} is read as confidences." for file in marked[:1]]
        report_missing(reader, grid, remarks)
        if marked:
            scores_reader, scores = read(marked, Wanted(rules, is_confidences=True))
            findings.update(scores_reader.stray_findings)
            ignored = ignored + scores_reader.ignored
            if scores_reader.has_rows:
                report_missing(scores_reader, scores, [])
                confidences = scores.values
                suspicions = suspicions or scores.suspicions()
    findings.refuse_if_any()
    ignored = sorted(map(shortened, ignored))
    warnings = grid.warnings(reader.unknown_names)
    return Predictions(manifest, grid.values, confidences, ignored, warnings, suspicions)


def report_missing(reader: Reader, grid: Grid, remarks: list[str]) -> None:
    """Reports the videos and frames that no file gave, unless another fault explains them."""
    if not reader.has_rows:
        reader.findings.update(reader.stray_findings)
    if reader.has_faulty_table or (reader.is_lone_file and reader.stray_findings):
        return
    if absent := grid.report_gaps(reader.faulty_videos):
        fault = missing_video(grid.wanted, absent[0], reader.remarks() + remarks)
        for video in absent:
            reader.findings.add(fault, video)
