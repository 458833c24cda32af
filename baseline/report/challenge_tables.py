"""Tables III to VIII of the challenge paper, and the tables that any method has."""

from collections.abc import Iterator

from baseline.report import published
from baseline.report.columns import (
    OURS,
    PARTITION_NOTE,
    Json,
    by_class,
    by_partition,
    confusion,
    found,
    naive,
    quoted,
)
from baseline.report.table import Block, Table, transposed
from baseline.settings import METHOD_TITLES, TRACK_TITLES
from scorer import PARTITIONS

CONFUSION_NOTE = "Rows are predictions and columns the truth."
MEASURES = {"au": "F1", "emotion": "classification rate"}


def challenge_tables(results: Json) -> Iterator[Table]:
    if aus := found(results, "lbp", "au", "test"):
        f1 = [Block(OURS, by_partition(aus)), naive(results["naive"]["au"]["test"])]
        f1 += quoted(results, "au", published.LBP_AU_F1)
        note = f'{PARTITION_NOTE} The paper\'s "Random" marks every frame active.'
        yield Table("III", "Table III: F1 of AU detection", "AU", f1, note)
        areas = [Block(OURS, by_partition(aus, "two_afc"))]
        areas += quoted(results, "au", published.LBP_AU_2AFC)
        yield Table("IV", "Table IV: 2AFC of AU detection", "AU", areas, PARTITION_NOTE)
    if emotions := found(results, "lbp", "emotion", "test"):
        rates = [Block(OURS, by_partition(emotions)), naive(results["naive"]["emotion"]["test"])]
        rates += quoted(results, "emotion", published.LBP_EMOTION)
        yield Table("V", "Table V: emotion classification rates", "Emotion", rates, PARTITION_NOTE)
        for number, partition in zip(("VI", "VII", "VIII"), PARTITIONS, strict=True):
            if partition in emotions["partitions"]:
                blocks = [Block(OURS, confusion(emotions, partition))]
                blocks += quoted(results, "emotion", published.LBP_CONFUSION[partition])
                title = f"Table {number}: confusion matrix, {PARTITIONS[partition].lower()}"
                yield Table(number, title, "Predicted", blocks, CONFUSION_NOTE)


def validation_tables(results: Json) -> Iterator[Table]:
    for track in results["tracks"]:
        blocks = []
        for method in results["methods"]:
            if result := found(results, method, track, "cross_validation"):
                columns = {MEASURES[track].capitalize(): by_class(result)}
                if track == "au":
                    columns["2AFC"] = by_class(result, measure="two_afc")
                blocks.append(Block(METHOD_TITLES[method], columns))
        if blocks:
            yield Table(
                f"cross-validation-{track}",
                f"{TRACK_TITLES[track]}: cross-validation on the training videos",
                "Class",
                [*blocks, naive(results["naive"][track]["cross_validation"])],
                "Each video is predicted by a model trained and tuned without its subject.",
            )


def data_tables(results: Json) -> Iterator[Table]:
    for track, facts in results["tracks"].items():
        splits = {split: facts[split] for split in ("train", "test")}
        counts = {split: {"all videos": s["videos"], **s["classes"]} for split, s in splits.items()}
        real = {
            split: {"all videos": str(videos), **published.VIDEOS_BY_CLASS[track][split]}
            for split, videos in published.VIDEOS[track].items()
        }
        blocks = [Block("This data", counts), *quoted(results, track, real, "GEMEP-FERA")]
        title = f"{TRACK_TITLES[track]}: videos that show each class"
        yield Table(f"counts-{track}", title, "Class", blocks)


def training_tables(results: Json) -> Iterator[Table]:
    for method, tracks in results["methods"].items():
        for track, entry in tracks.items():
            if training := entry.get("training"):
                title = f"{TRACK_TITLES[track]}, {METHOD_TITLES[method]}: what was trained"
                blocks = [Block(OURS, transposed(training))]
                yield Table(f"training-{method}-{track}", title, "Class", blocks)
