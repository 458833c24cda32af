"""A paper's table: several systems on the same videos, with the paired tests between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from scorer.formatting import format_interval, format_p_value
from scorer.presentation.result import Result
from scorer.presentation.tables.results import capital
from scorer.presentation.tables.table import Cell, Row, Table, Tabular
from scorer.statistics.paired import LEVEL, Comparison, compare

Pair = tuple[str, str]


@dataclass(frozen=True, repr=False)
class Systems(Tabular):
    """`p_values` are those of `pairs` after Holm's correction for testing every pair."""

    results: dict[str, Result]
    pairs: dict[Pair, Comparison]
    p_values: dict[Pair, float]
    digits: int = 3

    @property
    def best(self) -> str:
        """The name of the system with the best score."""
        best = self._best_of([result.score for result in self.results.values()])
        return next(name for name, result in self.results.items() if result.score == best)

    @property
    def worse_than_best(self) -> list[str]:
        """The systems that the paired test tells from the best one."""
        best = self.best
        told_apart = [pair for pair, p in self.p_values.items() if p < LEVEL and best in pair]
        return [name for pair in told_apart for name in pair if name != best]

    def table(self) -> Table:
        """Gives systems in rows and classes in columns, with the best of each column in bold."""
        first, worse = next(iter(self.results.values())), self.worse_than_best
        scores = [[*r.video_sums.class_scores(), r.score] for r in self.results.values()]
        bests = [self._best_of(list(column)) for column in zip(*scores, strict=True)]
        rows: list[list[Cell]] = []
        for name, row in zip(self.results, scores, strict=True):
            *by_class, total = (
                Cell(score, bold=score is not None and score == best)
                for score, best in zip(row, bests, strict=True)
            )
            if name in worse:
                total = Cell(total.value, total.bold, mark="*")
            rows.append([Cell(name), *by_class, total])
        headings = ["System", *map(capital, first.rules.classes), first.metric.total_title]
        note = "The best of each column is bold."
        if self.pairs:
            note += " A star marks a system that is worse than the best, by a paired test at 5%"
            note += " with Holm's correction." if len(self.pairs) > 1 else "."
        return Table(first.metric.class_title, headings, rows, note=note, digits=self.digits)

    def pair_table(self) -> Table:
        """Gives every pair's difference in score, with its interval and p-values."""
        rows: list[Row] = [
            [
                *pair,
                found.difference,
                format_interval(found.interval),
                *map(format_p_value, (found.p_value, self.p_values[pair])),
            ]
            for pair, found in self.pairs.items()
        ]
        headings = ["A", "B", "A - B", "95% interval", "p", "Corrected p"]
        return Table("Paired tests", headings, rows, text_columns=2, digits=self.digits)

    def to_dict(self) -> dict[str, Any]:
        return {
            "scores": {name: result.score for name, result in self.results.items()},
            "best": self.best,
            "worse_than_best": self.worse_than_best,
            "pairs": [
                {"names": list(pair), **found.to_dict(), "corrected_p_value": self.p_values[pair]}
                for pair, found in self.pairs.items()
            ],
            "signature": self.results[self.best].signature,
        }

    def _best_of(self, scores: list[Any]) -> Any:
        choose = max if next(iter(self.results.values())).metric.higher_is_better else min
        return choose((score for score in scores if score is not None), default=None)


def compare_systems(results: Mapping[str, Result], digits: int = 3) -> Systems:
    """Tests every pair of systems. The answer has `to_latex`, `to_markdown` and `to_frame`.

    >>> from scorer import make_truth, score
    >>> labels = {f"clip{n}": ["joy", "fear"][n % 2] for n in range(20)}
    >>> truth = make_truth("emotion", labels)
    >>> naive = score(truth, dict.fromkeys(labels, "joy"))
    >>> compare_systems({"Naive": naive, "Ours": score(truth, labels)}).worse_than_best
    ['Naive']
    """
    if not isinstance(results, Mapping) or not results:
        raise ValueError("Give at least one system, as {name: result}.")
    pairs = {(a, b): compare(results[a], results[b]) for a, b in combinations(results, 2)}
    return Systems(dict(results), pairs, _holm_corrected(pairs), digits)


def _holm_corrected(pairs: Mapping[Pair, Comparison]) -> dict[Pair, float]:
    p_values, highest = dict.fromkeys(pairs, 1.0), 0.0
    for rank, pair in enumerate(sorted(pairs, key=lambda pair: pairs[pair].p_value)):
        highest = max(highest, (len(pairs) - rank) * pairs[pair].p_value)
        p_values[pair] = min(highest, 1.0)
    return p_values
