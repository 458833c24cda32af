"""The tables and plots that every method has a part in."""

from collections.abc import Iterator

from baseline.methods.registry import METHODS
from baseline.tables import published
from baseline.tables.columns import (
    OURS,
    PARTITION_NOTE,
    SCORED_ON,
    Json,
    by_class,
    by_partition,
    look_up,
    naive,
    quoted,
    results_by_method,
)
from baseline.tables.section import Bars, Series
from baseline.tables.table import Block, Table, transposed

NAIVE_COLOUR = "#8c959f"


def score_tables(results: Json) -> Iterator[Table]:
    """Yield all methods side by side on each track's test and validation sets."""
    for track, facts in results["tracks"].items():
        for split, suffix in (("test", ""), ("val", "-val")):
            if not (scored := results_by_method(results, track, split)):
                continue
            where, corner = f"on the {SCORED_ON[split]}, by method", facts["class_heading"]
            blocks = [Block(title, by_partition(result)) for title, result in scored.items()]
            blocks.append(naive(results, track, split))
            title = f"{facts['title']}: {facts['measure']} {where}"
            yield Table(f"scores-{track}{suffix}", title, corner, blocks, PARTITION_NOTE)
            if facts["has_two_afc"]:
                blocks = [Block(name, by_partition(r, "two_afc")) for name, r in scored.items()]
                title = f"{facts['title']}: 2AFC {where}"
                yield Table(f"2afc-{track}{suffix}", title, corner, blocks, PARTITION_NOTE)


def score_plots(results: Json) -> Iterator[Bars]:
    colours = {method.title: method.colour for method in METHODS.values()}
    for track, facts in results["tracks"].items():
        kind = next(kind for kind in SCORED_ON if results["naive"][track][kind])
        if scored := results_by_method(results, track, kind):
            series = [Series(name, colours[name], by_class(r)) for name, r in scored.items()]
            series.append(Series("Naive", NAIVE_COLOUR, by_class(results["naive"][track][kind])))
            caption = f"{facts['title']}: {facts['measure']}, {SCORED_ON[kind]}"
            alt = f"Bars by class for {', '.join(scored)} and Naive. The tables give the numbers."
            low, high = results["naive"][track][kind]["metric"]["bounds"]
            yield Bars(caption, alt, series, facts["measure"], (0 if low == 0 else None, high))


def validation_tables(results: Json) -> Iterator[Table]:
    for track, facts in results["tracks"].items():
        measure, blocks = facts["measure"][0].upper() + facts["measure"][1:], []
        for title, result in results_by_method(results, track, "cross_validation").items():
            columns = {measure: by_class(result)}
            if facts["has_two_afc"]:
                columns["2AFC"] = by_class(result, measure="two_afc")
            blocks.append(Block(title, columns))
        if blocks:
            yield Table(
                f"cross-validation-{track}",
                f"{facts['title']}: cross-validation on the training videos",
                facts["class_heading"],
                [*blocks, naive(results, track, "cross_validation")],
                "Each video is predicted by a model trained and tuned without its subject.",
            )


def data_tables(results: Json) -> Iterator[Table]:
    for track, facts in results["tracks"].items():
        splits = {split: facts[split] for split in ("train", "val", "test") if split in facts}
        counts = {split: {"all videos": s["videos"], **s["classes"]} for split, s in splits.items()}
        real = {
            split: {"all videos": str(videos), **published.VIDEOS_BY_CLASS[track][split]}
            for split, videos in published.VIDEOS.get(track, {}).items()
        }
        blocks = [Block("This data", counts), *quoted(results, track, real, "GEMEP-FERA")]
        annotated = {
            "real": "are annotated for each target",
            "parts": "are annotated for each subtask",
        }
        what = annotated.get(facts["values"], "show each class")
        yield Table(f"counts-{track}", f"{facts['title']}: videos that {what}", "Class", blocks)


def training_tables(results: Json) -> Iterator[Table]:
    for method, method_title in results["titles"].items():
        for track, facts in results["tracks"].items():
            if training := look_up(results, method, track, "training"):
                title = f"{facts['title']}, {method_title}: what was trained"
                blocks = [Block(OURS, transposed(training))]
                yield Table(f"training-{method}-{track}", title, "Class", blocks)
