"""The CERT paper's tables and figures."""

from collections.abc import Iterator

from baseline.tables import published
from baseline.tables.columns import (
    CONFUSION_NOTE,
    OURS,
    PARTITION_NOTE,
    Json,
    by_partition,
    confusion,
    look_up,
    quoted,
)
from baseline.tables.section import Bars, Lines, Series
from baseline.tables.table import Block, Columns, Table, transposed
from scorer import format_score

OTHER_KEYS = {"cert-au-f1": "scores-au", "cert-au-2afc": "2afc-au"}


def cert_tables(results: Json) -> Iterator[Table]:
    def table(
        number: str, title: str, row: str, ours: Columns, theirs: Columns, note: str
    ) -> Table:
        blocks = [Block(OURS, ours), *quoted(results, "emotion", theirs)]
        name = "section" if "." in number else "Table"
        return Table(f"cert-{number}", f"CERT {name} {number}: {title}", row, blocks, note)

    if one := look_up(results, "cert", "emotion", "leave_one_subject_out"):
        note = (
            "F1 gen sets thresholds on the training subjects; F1 opt sets them on the outputs "
            "being scored, so it is an upper bound; F1 bin takes the likeliest emotion. "
            f"The share of videos classified correctly is {format_score(one['accuracy'])}."
        )
        title = "leaving one subject out"
        yield table("I", title, "Emotion", one["columns"], published.CERT_VALIDATION, note)
    if groups := look_up(results, "cert", "emotion", "channel_groups"):
        ours = transposed({name: group["f1_bin"] or {} for name, group in groups.items()})
        note = "F1 bin, leaving one subject out. Channels used: " + "; ".join(
            f"{name} {len(group['channels'])}" for name, group in groups.items()
        )
        theirs = transposed(published.CERT_GROUPS)
        yield table("II", "groups of channels", "Channels", ours, theirs, f"{note}.")
    if test := look_up(results, "cert", "emotion", "test"):
        note = f'{PARTITION_NOTE} The paper heads these rates "F1".'
        ours = by_partition(test)
        yield table("III", "classification rates", "Emotion", ours, published.CERT_EMOTION, note)
        ours, theirs = confusion(test, "overall"), published.CERT_CONFUSION
        yield table("IV", "confusion matrix, overall", "Predicted", ours, theirs, CONFUSION_NOTE)
        overall = {
            "LBP": published.LBP_EMOTION["Overall"],
            "CERT": published.CERT_EMOTION["Overall"],
        }
        blocks = _papers_methods(results) + quoted(results, "emotion", overall, "Overall")
        title = "CERT Table V: classification rates beside the LBP baseline"
        yield Table("cert-V", title, "Emotion", blocks, PARTITION_NOTE)
    if rows := look_up(results, "cert", "emotion", "emotion_detectors"):
        note = "F1 bin on the training videos, for the emotions that the tool has a detector of."
        title = "the tool's own emotion detectors"
        yield table("IV.A", title, "Input", transposed(rows), published.CERT_DETECTORS, note)
    if rows := look_up(results, "cert", "emotion", "direct_training"):
        note = (
            "RBF SVMs on each training video's mean, leaving one subject out. "
            "The published rows are for eight emotions on CK+, not for GEMEP-FERA."
        )
        title = "AU channels against raw Gabor features"
        yield table("VI", title, "Input", transposed(rows), published.CERT_ON_CK_PLUS, note)


def cert_figures(results: Json, colour: str) -> Iterator[Bars | Lines]:
    weights = look_up(results, "cert", "emotion", "weights") or {}
    for key, what in (("by_channel", "channel"), ("by_kind", "kind of measure")):
        if sizes := weights.get(key):
            ranked = dict(sorted(sizes.items(), key=lambda item: -item[1]))
            caption = f"Logistic regression weights by {what}"
            alt = f"Bars, from the largest weight to the smallest: {', '.join(ranked)}."
            yield Bars(caption, alt, [Series("Weight", colour, ranked)], "mean absolute weight")
    if example := look_up(results, "cert", "emotion", "example"):
        caption = f"The channels of {example['video']} ({example['emotion']}) over time"
        alt = f"One line over the frames for each of {', '.join(example['channels'])}."
        yield Lines(caption, alt, colour, example["frames"], example["channels"])


def _papers_methods(results: Json) -> list[Block]:
    return [
        Block(results["titles"][method], by_partition(result))
        for method in ("lbp", "cert")
        if (result := look_up(results, method, "emotion", "test"))
    ]
