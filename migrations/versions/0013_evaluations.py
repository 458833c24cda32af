"""One shape for results and profiles, no score where no class has one, and what is resampled"""

import json
import struct
from functools import lru_cache
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op
from numpy.typing import NDArray

revision = "0013"
down_revision = "0012"

Json = dict[str, Any]

_PREFIX = struct.Struct("<8sHI")
_MOST_CLUSTERS = 256
_EVALUATIONS = sa.table(
    "evaluations",
    sa.column("id"),
    sa.column("score", sa.Double()),
    sa.column("result", sa.JSON()),
    sa.column("profile", sa.LargeBinary()),
)
_FACTS = """
    SELECT evaluations.id, submissions.id, label_versions.id, phases.finalised_at IS NOT NULL
    FROM evaluations
    JOIN submissions ON submissions.id = evaluations.submission_id
    JOIN rounds ON rounds.id = submissions.round_id
    JOIN phases ON phases.id = rounds.phase_id
    LEFT JOIN label_versions ON label_versions.test_set_id = submissions.test_set_id
        AND label_versions.number = evaluations.label_version
    ORDER BY label_versions.id
"""
_RESAMPLING = {
    "unit": "videos",
    "few_subjects": False,
    "subjects": None,
    "subject_scores": None,
    "note": "Intervals and tests resample videos, so they hold only for the people in them.",
}
# Version 1.0 had two tracks: each one's metric, its title, and the heading of its classes.
_TRACKS = {
    "au": ("f1", "F1", "Action unit"),
    "emotion": ("recall", "Classification rate", "Emotion"),
}
_DETAILS = {
    "two_afc": (
        "2AFC",
        "by_class",
        "The area under the ROC curve of the confidences. It never affects rank.",
    ),
    "confusion": (
        "Confusion matrix",
        "matrix",
        "Rows are predictions and columns the truth, the reverse of scikit-learn.",
    ),
}


def upgrade() -> None:
    with op.batch_alter_table("evaluations", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.alter_column("score", existing_type=sa.Double(), nullable=True)
    # Entries of one leaderboard must be resampled alike, and those so far went by video.
    op.add_column("label_versions", sa.Column("resample", sa.Text()))
    op.execute(
        "UPDATE label_versions SET resample = 'videos'"
        " WHERE test_set_id IN (SELECT test_set_id FROM submissions)"
    )
    connection = op.get_bind()

    @lru_cache(maxsize=1)
    def stored_truth(id_: int) -> bytes:
        query = sa.text("SELECT truth FROM label_versions WHERE id = :id")
        return bytes(connection.scalar(query, {"id": id_}) or b"")

    for id_, submission, version, is_final in connection.execute(sa.text(_FACTS)).all():
        is_this = _EVALUATIONS.c.id == id_
        _, score, result, profile = connection.execute(_EVALUATIONS.select().where(is_this)).one()
        counts = None
        if "metric" not in result and result["task"] == "au" and not is_final:
            query = sa.text("SELECT predictions FROM submissions WHERE id = :id")
            predictions = bytes(connection.scalar(query, {"id": submission}) or b"")
            counts = au_counts(stored_truth(version), predictions)
        result = converted_result(result, is_final)
        new = {
            "score": None if result["score"] is None else score,
            "result": result,
            "profile": converted_profile(profile, counts, is_final),
        }
        connection.execute(_EVALUATIONS.update().where(is_this).values(new))


def converted_result(result: Json, is_final: bool = False) -> Json:
    if "metric" not in result:
        result = _described(result)
    overall = result["partitions"]["overall"]
    if "confusion" in overall and result["metric"]["name"] == "f1":
        titles = {"title": "Macro F1", "total_title": "Macro F1"}
        result = result | {"metric": result["metric"] | titles}
    elif "confusion" in overall:
        details = [d | {"title": "Macro F1"} if d["key"] == "f1" else d for d in result["details"]]
        result = result | {"details": details}
    if overall["score"] is None and not is_final:
        result = result | {"score": None, "interval": None}
    return result | {"resampling": _RESAMPLING}


def _described(result: Json) -> Json:
    """Adds to a result of version 1.0 what its numbers are."""
    name, title, heading = _TRACKS[result["task"]]
    partitions = {
        key: {"title": key.replace("_", " ").capitalize(), "breakdown": None, **partition}
        for key, partition in result["partitions"].items()
    }
    metric = {
        "name": name,
        "title": title,
        "bounds": [0, 1],
        "higher_is_better": True,
        "class_title": title,
        "total_title": "Average",
        "undefined": "for want of a positive example",
    }
    details = [
        {"key": key, "title": title, "type": kind, "level": "everything", "description": text}
        for key, (title, kind, text) in _DETAILS.items()
        if partitions["overall"].get(key) is not None
    ]
    new = {"metric": metric, "class_heading": heading, "details": details}
    return result | {"partitions": partitions} | new


def converted_profile(profile: bytes, counts: NDArray[Any] | None, is_final: bool) -> bytes:
    """Keeps a profile's sums, or else each video's share of the score. `counts` replace both."""
    if counts is not None:
        metric, sums = ["binary", "f1"], counts
    elif profile.startswith(b"FERA-PRO"):
        header, body = _unpack(profile)
        metric, shape = header["metric"], header["shape"]
        sums = body.view("<f4")[header["shares"] + shape[0] * shape[1] :].reshape(shape)
    else:
        metric, sums = None, np.frombuffer(profile, "<f4").reshape(1, 1, -1)
    videos = sums.shape[2]
    if videos > _MOST_CLUSTERS and not is_final:  # later entries will come in these groups
        order = np.argsort(np.random.PCG64(2011).random_raw((videos,)), kind="stable")
        starts = np.arange(_MOST_CLUSTERS) * videos // _MOST_CLUSTERS
        sums = np.add.reduceat(sums.take(order, axis=2), starts, axis=2)
    fields = {"metric": metric, "shape": sums.shape, "sizes": None}
    text = json.dumps(fields, separators=(",", ":")).encode()
    text += b" " * (-(_PREFIX.size + len(text)) % 8)
    return _PREFIX.pack(b"FERA-SUM", 1, len(text)) + text + sums.astype("<f4").tobytes()


def au_counts(truth: bytes, predictions: bytes) -> NDArray[Any] | None:
    """Counts hits, positives and claims by AU and video. Version 1.0's shares erred on rare AUs.

    Damaged bytes, which `fera admin verify` reports, give None.
    """
    try:
        header, body = _unpack(truth)
        rules, videos = header["manifest"]["protocol"], header["manifest"]["videos"]
        aus, bounds = rules["aus"], np.cumsum([0, *(video["frames"] for video in videos)])
        labels = np.unpackbits(body.reshape(bounds[-1], -1), axis=1).T.astype(bool)
        size = len(aus) * bounds[-1]
        bits = _unpack(predictions)[1][-((size + 7) // 8) :]
        claimed = np.unpackbits(bits)[:size].reshape(len(aus), bounds[-1]).astype(bool)
    except (ValueError, KeyError, struct.error):
        return None
    positive = labels[[au - 1 for au in aus]]
    for mask in rules["masks"]:
        for cells in positive, claimed:
            cells[[aus.index(au) for au in mask["drops"]]] &= ~labels[mask["when"] - 1]
    cells = np.array([positive & claimed, positive, claimed])
    counts: NDArray[Any] = np.add.reduceat(cells, bounds[:-1], axis=2, dtype=np.int64)
    counts *= positive.any(axis=1, keepdims=True)
    return counts


def _unpack(data: bytes) -> tuple[Json, NDArray[np.uint8]]:
    end = _PREFIX.size + _PREFIX.unpack(data[: _PREFIX.size])[2]
    return json.loads(data[_PREFIX.size : end]), np.frombuffer(data, np.uint8, offset=end)
