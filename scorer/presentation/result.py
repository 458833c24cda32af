"""The result that `score` returns: the official numbers, with their tables and plots."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from scorer.names import as_id
from scorer.presentation import errors, plots
from scorer.presentation.report import report_html
from scorer.presentation.result_tables import score_table
from scorer.presentation.subjects import SubjectsOf
from scorer.presentation.table import Table, Tabular
from scorer.scoring.scoring import Scoring

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(Scoring, Tabular):
    """What `score` returns. `to_frame`, `to_latex` and `to_markdown` give its `table`.

    Each plot draws on `ax`, or on a new figure, and returns the axes. Plots need matplotlib.

    >>> from scorer import make_truth, score
    >>> truth = make_truth("megc2019", {"a": "positive", "b": "positive", "c": "surprise"})
    >>> score(truth, {"a": 1, "b": 2, "c": 2}).worst_videos()
    Worst videos
    Video      Truth   Predicted
    ----------------------------
    b       positive    surprise
    """

    def table(self, digits: int = 3) -> Table:
        """Gives the scores, with classes in rows and partitions in columns."""
        return score_table(self.to_dict(), digits)

    def by_class(self) -> Table:
        """Gives precision, recall, F1 and support or, for real values, every metric and bias."""
        return errors.class_table(self)

    def by_subject(self, subjects: SubjectsOf = None) -> Table:
        """Gives each subject's score. `subjects` is as in `subject_folds`."""
        return errors.subject_table(self, subjects)

    def worst_videos(self, count: int = 10) -> Table:
        """Gives the videos with the largest mean error, the worst first.

        Among equals, the most confident mistakes come first. Without confidences, the true
        classes take turns.
        """
        return errors.worst_videos(self, count)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Plots each class's score and the overall one, with their 95% intervals."""
        return plots.plot_scores(self, ax or plots.new_axes(5, plots.height_for(self)))

    def plot_confusion(self, ax: "Axes | None" = None) -> "Axes":
        """Plots the confusion matrix of a track of classes."""
        self._require_no_subtasks()
        if self.rules.values != "class":
            raise ValueError("Only a track of classes has a confusion matrix.")
        return plots.plot_confusion(self, ax or plots.new_axes(5, 4.3))

    def plot_precision_recall(self, ax: "Axes | None" = None) -> "Axes":
        """Plots each class's precision against its recall, as a curve if it has confidences."""
        self._require_no_subtasks()
        if self.rules.has_events:
            raise ValueError("For the precision and recall of events, see by_class().")
        if self.rules.values not in ("binary", "class"):
            raise ValueError(
                f"{self.rules.values.capitalize()} values have no precision or recall."
            )
        return plots.plot_precision_recall(self, ax or plots.new_axes(5.5, 4))

    def plot_video(self, video: str, ax: "Axes | None" = None) -> "Axes":
        """Plots one video's truth and predictions over time."""
        self._require_no_subtasks()
        if self.rules.unit != "frame" and not self.rules.has_events:
            raise ValueError("Only a track by frame or of events can be plotted over time.")
        if as_id(video) not in self.truth.manifest.spans:
            raise ValueError(f"The truth has no video {video!r}.")
        axes = ax or plots.new_axes(9, plots.lanes_height(self))
        return plots.plot_video(self, axes, as_id(video))

    def _require_no_subtasks(self) -> None:
        if self.by_subtask:
            raise ValueError(
                f"Plot one subtask, such as result.by_subtask[{self.rules.classes[0]!r}]."
            )

    def write_report(self, path: str | PathLike[str], name: str = "", source: str = "") -> None:
        """Writes the scores, the error analysis and the plots as one HTML page.

        Its heading is the system's `name`. `source` names the file of predictions, if any.
        """
        Path(path).write_text(report_html(self, name, source), "utf-8")
