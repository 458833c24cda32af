"""A paper's table: one's own systems with the paired tests between them, and others' numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from numbers import Real
from statistics import fmean, stdev
from typing import Any

from scorer.formatting import format_p_value
from scorer.presentation.result_tables import capital
from scorer.presentation.table import TIED, Cell, Row, Table, Tabular
from scorer.presentation.validation import CrossValidation
from scorer.scoring.comparison import Comparison, compare, judge_of, require_comparable
from scorer.scoring.resampling import Resample, resampling_note
from scorer.scoring.result_json import Json
from scorer.scoring.scoring import Scoring
from scorer.statistics.permutation import LEVEL

Pair = tuple[str, str]
_MOST_CLASSES_WITH_DEVIATIONS = 6


@dataclass(frozen=True)
class System:
    """One row. It has several runs if there were several seeds."""

    runs: list[Json]  # each run's result as JSON; a quoted row has only its `score`
    results: list[Scoring]  # only these can be tested, since a test needs the predictions
    remark: str

    @property
    def signature(self) -> str | None:
        return self.runs[0].get("signature")

    def cell(self, name: str = "") -> Cell:
        """Gives the mean and deviation of a class's score or, without a name, the overall one."""
        found = self.runs
        if name:
            if not all(run.get("partitions") for run in found):
                return Cell("")
            found = [run["partitions"]["overall"]["classes"][name] for run in found]
        scores = [each["score"] for each in found]
        if None in scores:
            return Cell(None)
        return Cell(fmean(scores), deviation=stdev(scores) if scores[1:] else None)


@dataclass(frozen=True, repr=False)
class Systems(Tabular):
    """The systems of a table. `p_values` has the p-value of each of `pairs`, Holm-corrected."""

    systems: dict[str, System]
    pairs: dict[Pair, Comparison]
    p_values: dict[Pair, float]
    digits: int = 3

    @property
    def results(self) -> dict[str, Scoring]:
        """The result of each system that was scored here, or of its first seed."""
        return {name: one.results[0] for name, one in self.systems.items() if one.results}

    @property
    def best(self) -> str | None:
        """The best of the systems that were scored here or, if there are none, of the receipts."""
        signature = self._leading().signature
        peers = [name for name, one in self.systems.items() if one.signature == signature]
        return next(iter(self._best_of(peers)), None)

    @property
    def worse_than_best(self) -> list[str]:
        """The systems that the paired test tells from the best one."""
        return [name for name, p_value in self._against_best().items() if p_value < LEVEL]

    def table(self) -> Table:
        """Gives systems in rows and classes in columns."""
        leading = self._leading().runs[0]
        detailed = (one.runs[0] for one in self.systems.values() if one.runs[0].get("partitions"))
        classes = next((list(run["partitions"]["overall"]["classes"]) for run in detailed), [])
        tied = [name for name, p_value in self._against_best().items() if p_value >= LEVEL]
        rows: list[Row] = []
        for name, system in self.systems.items():
            peers = [n for n, other in self.systems.items() if other.signature == system.signature]
            row = [Cell(name, mark=f" ({system.remark})" if system.remark else "")]
            for column in [*classes, ""]:
                cell = system.cell(column)
                is_best = system.signature and peers[1:] and name in self._best_of(peers, column)
                mark = f" {TIED}" if name in tied and not column else ""
                has_room = not column or len(classes) <= _MOST_CLASSES_WITH_DEVIATIONS
                deviation = cell.deviation if has_room else None
                row.append(Cell(cell.value, bool(is_best), mark, deviation))
            rows.append(row)
        metric = leading.get("metric", {"class_title": "Scores", "total_title": "Score"})
        headings = ["System", *map(capital, classes), metric["total_title"]]
        note = " ".join(self._notes(rows, bool(tied)))
        return Table(metric["class_title"], headings, rows, note=note, digits=self.digits)

    def _notes(self, rows: Sequence[Row], has_ties: bool) -> list[str]:
        systems, notes = self.systems.values(), []
        if not self._leading().runs[0].get("metric", {}).get("higher_is_better", True):
            notes.append("Lower is better.")
        if seeds := sorted({len(one.runs) for one in systems} - {1}):
            counts = " or ".join(map(str, seeds))
            notes.append(f"± is the standard deviation over {counts} runs.")
        is_mixed = len({one.signature for one in systems}) > 1
        if any(isinstance(cell, Cell) and cell.bold for row in rows for cell in row):
            among = " among the rows that were scored on the same videos" if is_mixed else ""
            notes.append(f"Bold is the best{among}.")
        if self.pairs:
            are_all_tested = len(self.results) == len(systems)
            test = "a paired permutation test at 5%"
            test += ", with Holm's correction," if len(self.pairs) > 1 else ""
            if has_ties:
                notes.append(f"{TIED} marks a system that {test} cannot tell from the best.")
            else:
                others = "the others" if are_all_tested else "the other tested systems"
                notes.append(capital(f"{test} finds the best system better than each of {others}."))
            notes.append(resampling_note(next(iter(self.pairs.values())).resampling, "Tests"))
            if not are_all_tested:
                notes.append("Rows from a portal or another paper are not tested.")
        return notes

    def to_frame(self) -> Any:
        """Gives a pandas data frame of the means, with NaN where a row has no scores by class."""
        return super().to_frame().where(lambda frame: frame != "").astype(float)

    def pair_table(self) -> Table:
        """Gives every pair's difference in score, with its interval and p-values."""
        rows: list[Row] = [
            [
                *pair,
                found.difference,
                found.interval,
                *map(format_p_value, (found.p_value, self.p_values[pair])),
            ]
            for pair, found in self.pairs.items()
        ]
        headings = ["A", "B", "A - B", "95% interval", "p", "Corrected p"]
        note = next((found.resampling["note"] for found in self.pairs.values()), "")
        return Table("Paired tests", headings, rows, note=note, text_columns=2, digits=self.digits)

    def to_dict(self) -> dict[str, Any]:
        cells = {name: system.cell() for name, system in self.systems.items()}
        return {
            "scores": {name: cell.value for name, cell in cells.items()},
            "deviations": {name: cell.deviation for name, cell in cells.items()},
            "best": self.best,
            "worse_than_best": self.worse_than_best,
            "pairs": [
                {"names": list(pair), **found.to_dict(), "corrected_p_value": self.p_values[pair]}
                for pair, found in self.pairs.items()
            ],
            "signature": self._leading().signature,
        }

    def _leading(self) -> System:
        """Picks the system that sets the table's metric and videos, preferring one scored here."""
        return max(self.systems.values(), key=lambda one: (bool(one.results), bool(one.signature)))

    def _best_of(self, names: Sequence[str], column: str = "") -> list[str]:
        values = {name: self.systems[name].cell(column).value for name in names}
        scores = {name: value for name, value in values.items() if isinstance(value, float)}
        is_higher = self._leading().runs[0].get("metric", {}).get("higher_is_better", True)
        best = (max if is_higher else min)(scores.values(), default=None)
        return [name for name, score in scores.items() if score == best]

    def _against_best(self) -> dict[str, float]:
        best = self.best
        with_best = {pair: p_value for pair, p_value in self.p_values.items() if best in pair}
        return {name: p for pair, p in with_best.items() for name in pair if name != best}


def compare_systems(
    results: Mapping[str, Any], digits: int = 3, *, resample: Resample | None = None
) -> Systems:
    """Makes a paper's table, which has `to_latex`, `to_markdown` and `to_frame`.

    A system is a result, a cross-validation, a portal's receipt, a number quoted from another
    paper, or a list of one of these with one for each seed. Every pair of those that were scored
    here gets a paired test, for which `resample` is as in `compare`.

    >>> from scorer import make_truth, score
    >>> labels = {f"clip{n}": ["joy", "fear"][n % 2] for n in range(20)}
    >>> truth = make_truth("emotion", labels)
    >>> naive = score(truth, dict.fromkeys(labels, "joy"))
    >>> systems = {"Naive": naive, "Ours": score(truth, labels), "Theirs": 0.6}
    >>> compare_systems(systems).worse_than_best
    ['Naive']
    """
    if not isinstance(results, Mapping) or not results:
        raise ValueError("Give at least one system, as {name: result}.")
    systems = {str(name): _system(name, given) for name, given in results.items()}
    _require_one_kind_of_score([run for one in systems.values() for run in one.runs])
    local = {name: one.results for name, one in systems.items() if one.results}
    if runs := [run for seeds in local.values() for run in seeds]:
        require_comparable(runs)
        resample = resample or judge_of(runs, None).unit()  # the same for every pair
    pairs = {
        (a, b): compare(local[a], local[b], resample=resample) for a, b in combinations(local, 2)
    }
    return Systems(systems, pairs, _holm_corrected(pairs), digits)


def _system(name: str, given: Any) -> System:
    if hasattr(given, "tolist"):  # numpy's numbers, and arrays of them
        given = given.tolist()
    if isinstance(given, list | tuple) and given:
        seeds = [_system(name, each) for each in given]
        if len({(seed.signature, seed.remark) for seed in seeds}) > 1:
            raise ValueError(f"The runs of {name} must be of one kind, and on the same videos.")
        results = [result for seed in seeds for result in seed.results]
        return System([run for seed in seeds for run in seed.runs], results, seeds[0].remark)
    if isinstance(given, CrossValidation):
        return System([given.pooled.to_dict()], [given.pooled], "cross-validation")
    if isinstance(given, Scoring):
        return System([given.to_dict()], [given], "")
    if isinstance(given, Real) and not isinstance(given, bool) and math.isfinite(given):
        return System([{"score": float(given)}], [], "quoted")
    if not hasattr(given, "result"):  # the client's receipt, which the scorer cannot import
        raise TypeError(
            f"{name} must be a result, a cross-validation, a receipt, a number or a list of those,"
            f" not {given!r:.40}."
        )
    if given.result is None:
        raise ValueError(f"The portal withholds the score of {name} for now.")
    return System([given.result], [], "test set")


def _require_one_kind_of_score(runs: Sequence[Json]) -> None:
    metrics = [run["metric"] for run in runs if "metric" in run]
    classes = {
        tuple(run["partitions"]["overall"]["classes"]) for run in runs if run.get("partitions")
    }
    if len({metric["name"] for metric in metrics}) > 1 or len(classes) > 1:
        raise ValueError("All systems of a table need the same metric and the same classes.")
    low, high = metrics[0]["bounds"] if metrics else (None, None)
    for score in (run["score"] for run in runs if "metric" not in run):
        if (low is not None and score < low) or (high is not None and score > high):
            raise ValueError(
                f"{metrics[0]['title']} cannot be {score:g}. If it is in per cent, divide by 100."
            )


def _holm_corrected(pairs: Mapping[Pair, Comparison]) -> dict[Pair, float]:
    p_values, highest = dict.fromkeys(pairs, 1.0), 0.0
    for rank, pair in enumerate(sorted(pairs, key=lambda pair: pairs[pair].p_value)):
        highest = max(highest, (len(pairs) - rank) * pairs[pair].p_value)
        p_values[pair] = min(highest, 1.0)
    return p_values
