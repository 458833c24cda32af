"""Tables III to VIII of the challenge paper."""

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
    naive,
    quoted,
)
from baseline.tables.table import Block, Table
from scorer import PARTITIONS


def challenge_tables(results: Json) -> Iterator[Table]:
    if aus := look_up(results, "lbp", "au", "test"):
        f1 = [Block(OURS, by_partition(aus)), naive(results, "au", "test")]
        f1 += quoted(results, "au", published.LBP_AU_F1)
        note = f'{PARTITION_NOTE} The paper\'s "Random" marks every frame active.'
        yield Table("III", "Table III: F1 of AU detection", "AU", f1, note)
        areas = [Block(OURS, by_partition(aus, "two_afc"))]
        areas += quoted(results, "au", published.LBP_AU_2AFC)
        yield Table("IV", "Table IV: 2AFC of AU detection", "AU", areas, PARTITION_NOTE)
    if emotions := look_up(results, "lbp", "emotion", "test"):
        rates = [Block(OURS, by_partition(emotions)), naive(results, "emotion", "test")]
        rates += quoted(results, "emotion", published.LBP_EMOTION)
        yield Table("V", "Table V: emotion classification rates", "Emotion", rates, PARTITION_NOTE)
        for number, partition in zip(("VI", "VII", "VIII"), PARTITIONS, strict=True):
            if partition in emotions["partitions"]:
                blocks = [Block(OURS, confusion(emotions, partition))]
                blocks += quoted(results, "emotion", published.LBP_CONFUSION[partition])
                title = f"Table {number}: confusion matrix, {PARTITIONS[partition].lower()}"
                yield Table(number, title, "Predicted", blocks, CONFUSION_NOTE)
