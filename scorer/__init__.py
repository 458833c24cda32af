"""Scores facial expression challenges: files or arrays in, result out.

    truth = scorer.load_truth("au", "truth.zip", subjects="subjects.csv")
    result = scorer.score(truth, "predictions.zip")

Input that cannot be scored raises `Refused`, which lists every problem.
"""

from scorer.api import score
from scorer.data.manifest import SCORER_VERSION, Manifest, check_ids, load_manifest
from scorer.data.partitions import PARTITIONS
from scorer.data.predictions import Predictions
from scorer.data.subjects import Subjects, subject_key
from scorer.data.truth import Truth
from scorer.decoding import decoded, decoded_pieces
from scorer.formatting import (
    format_interval,
    format_move,
    format_score,
    round_interval,
    round_score,
)
from scorer.limits import MOST_FRAMES, MOST_VIDEOS, Limits
from scorer.metrics import METRICS, Metric, metrics_for
from scorer.metrics.own import MetricFailed, item_metric, own_metric_names
from scorer.metrics.ranking import two_afc
from scorer.names import in_order, is_audio_file, is_image_file, is_media_file, is_video_file, words
from scorer.presentation import terminal
from scorer.presentation.description import Description, describe
from scorer.presentation.result import Result
from scorer.presentation.result_tables import (
    has_own_total,
    result_tables,
    score_table,
    summary_table,
)
from scorer.presentation.systems import Systems, compare_systems
from scorer.presentation.table import TIED, Cell, Table, Tabular
from scorer.presentation.thresholds import best_thresholds
from scorer.presentation.validation import (
    CrossValidation,
    Fold,
    cross_validate,
    subject_folds,
)
from scorer.problems import Fault, Findings, Problem, Refused, counted, listed, require_utf8
from scorer.reading.archives import read_archive
from scorer.reading.fera import match_names
from scorer.reading.files import TABLE_ENDINGS, InputFile
from scorer.reading.header.roles import role_of
from scorer.reading.predictions import read_predictions
from scorer.reading.sheets import Sheet, read_sheet
from scorer.reading.sources import (
    SUBMISSION_ENDINGS,
    Source,
    Upload,
    is_clutter,
    walk_folder,
)
from scorer.reading.subjects import load_subjects
from scorer.reading.truth import load_truth
from scorer.rules.checks import CHOICES
from scorer.rules.rules import Mask, Rules
from scorer.rules.tracks import (
    as_rules,
    au_rules,
    emotion_rules,
    load_rules,
    preset,
    presets,
    rules_from_dict,
    toml_value,
)
from scorer.scoring.comparison import Comparison, compare
from scorer.scoring.disclosure import disclosed
from scorer.scoring.resampling import Resample, resampled_people
from scorer.scoring.result_json import Level
from scorer.statistics.ties import distances_from, tied_by_distances, tied_with_leader
from scorer.writing.labels import label_file, label_files
from scorer.writing.samples import examples, is_sample, sample_submission
from scorer.writing.submissions import write_submission

# The manual gives these under two names.
make_truth, make_predictions = load_truth, read_predictions
AuProtocol, EmotionProtocol = au_rules, emotion_rules

__all__ = [
    "CHOICES",
    "METRICS",
    "MOST_FRAMES",
    "MOST_VIDEOS",
    "PARTITIONS",
    "SCORER_VERSION",
    "SUBMISSION_ENDINGS",
    "TABLE_ENDINGS",
    "TIED",
    "AuProtocol",
    "Cell",
    "Comparison",
    "CrossValidation",
    "Description",
    "EmotionProtocol",
    "Fault",
    "Findings",
    "Fold",
    "InputFile",
    "Level",
    "Limits",
    "Manifest",
    "Mask",
    "Metric",
    "MetricFailed",
    "Predictions",
    "Problem",
    "Refused",
    "Resample",
    "Result",
    "Rules",
    "Sheet",
    "Source",
    "Subjects",
    "Systems",
    "Table",
    "Tabular",
    "Truth",
    "Upload",
    "as_rules",
    "best_thresholds",
    "check_ids",
    "compare",
    "compare_systems",
    "counted",
    "cross_validate",
    "decoded",
    "decoded_pieces",
    "describe",
    "disclosed",
    "distances_from",
    "examples",
    "format_interval",
    "format_move",
    "format_score",
    "has_own_total",
    "in_order",
    "is_audio_file",
    "is_clutter",
    "is_image_file",
    "is_media_file",
    "is_sample",
    "is_video_file",
    "item_metric",
    "label_file",
    "label_files",
    "listed",
    "load_manifest",
    "load_rules",
    "load_subjects",
    "load_truth",
    "make_predictions",
    "make_truth",
    "match_names",
    "metrics_for",
    "own_metric_names",
    "preset",
    "presets",
    "read_archive",
    "read_predictions",
    "read_sheet",
    "require_utf8",
    "resampled_people",
    "result_tables",
    "role_of",
    "round_interval",
    "round_score",
    "rules_from_dict",
    "sample_submission",
    "score",
    "score_table",
    "subject_folds",
    "subject_key",
    "summary_table",
    "terminal",
    "tied_by_distances",
    "tied_with_leader",
    "toml_value",
    "two_afc",
    "walk_folder",
    "words",
    "write_submission",
]
