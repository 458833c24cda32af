"""Scores FERA submissions: files in, result out.

    truth = scorer.load_truth("au", "truth.zip", subjects="subjects.csv")
    result = scorer.score(truth, "predictions.zip")

Input that cannot be scored raises `Refused`, which lists every problem.
"""

from scorer.disclosure import disclosed
from scorer.formatting import format_score, round_interval, round_score
from scorer.limits import Limits
from scorer.manifest import SCORER_VERSION, Manifest, check_ids, load_manifest
from scorer.names import in_order, is_image_file, is_media_file, is_video_file, words
from scorer.paired import Comparison, compare, tied_with_leader
from scorer.predictions import Predictions, make_predictions, read_predictions
from scorer.problems import Problem, Refused, listed
from scorer.protocol import (
    PARTITIONS,
    AuProtocol,
    EmotionProtocol,
    Mask,
    Protocol,
    default_protocol,
    protocol_from_dict,
)
from scorer.reading.archives import read_archive
from scorer.reading.files import TABLE_ENDINGS, InputFile
from scorer.reading.matching import match_names
from scorer.reading.sources import SUBMISSION_ENDINGS, Source, Upload, open_files
from scorer.reading.text import decoded, decoded_pieces
from scorer.result import Result, score
from scorer.result_json import Level, described
from scorer.subjects import Subjects, load_subjects
from scorer.truth import Truth, load_truth, make_truth
from scorer.writers import examples, label_file, sample_submission, write_submission

__all__ = [
    "PARTITIONS",
    "SCORER_VERSION",
    "SUBMISSION_ENDINGS",
    "TABLE_ENDINGS",
    "AuProtocol",
    "Comparison",
    "EmotionProtocol",
    "InputFile",
    "Level",
    "Limits",
    "Manifest",
    "Mask",
    "Predictions",
    "Problem",
    "Protocol",
    "Refused",
    "Result",
    "Source",
    "Subjects",
    "Truth",
    "Upload",
    "check_ids",
    "compare",
    "decoded",
    "decoded_pieces",
    "default_protocol",
    "described",
    "disclosed",
    "examples",
    "format_score",
    "in_order",
    "is_image_file",
    "is_media_file",
    "is_video_file",
    "label_file",
    "listed",
    "load_manifest",
    "load_subjects",
    "load_truth",
    "make_predictions",
    "make_truth",
    "match_names",
    "open_files",
    "protocol_from_dict",
    "read_archive",
    "read_predictions",
    "round_interval",
    "round_score",
    "sample_submission",
    "score",
    "tied_with_leader",
    "words",
    "write_submission",
]
