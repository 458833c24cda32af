"""Breakdowns, error analysis, the paper's table, plots and the report."""

import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_fscore_support

import scorer
from tests.scorer.builders import upload
from tests.scorer.made_up import VIDEOS, by_video, truth_for
from tests.scorer.simulations import Challenge

TABLE = "video,subject,split,view\n" + "".join(
    f"{video},<s{number % 3}>,test,{number % 2 + 1}\n" for number, video in enumerate(VIDEOS)
)


def result_for(preset, **options):
    rules = scorer.preset(preset)
    labels = by_video(rules, 0, is_truth=True)
    truth = scorer.load_truth(rules, labels, upload(TABLE, "subjects.csv"), **options)
    return scorer.score(truth, by_video(rules, 1))


def score_of(result, videos):
    return scorer.score(result.truth.subset(videos), by_video(result.rules, 1)).score


@pytest.mark.parametrize("preset", ["au", "abaw-expr", "abaw-va"])
def test_a_breakdown_and_a_subject_score_as_their_videos_alone_would(preset):
    result = result_for(preset, breakdowns=["view"])
    found = result.to_dict()
    view = found["partitions"]["view=2"]
    assert (view["title"], view["videos"]) == ("View: 2", 12)
    assert view["score"] == pytest.approx(score_of(result, VIDEOS[1::2]))
    assert set(result.truth.to_frame().query("video == '461'").subject) == {"<s1>"}
    assert "view=2" in scorer.disclosed(found, "everything")["partitions"]
    assert "view" not in str(scorer.disclosed(found, "classes"))
    assert scorer.result_tables(found)[1].rows[1][:3] == ["2", 12, view["score"]]
    assert result.by_subject().rows[1] == ("<s1>", 8, pytest.approx(score_of(result, VIDEOS[1::3])))


def test_precision_and_recall_are_scikit_learns():
    result = result_for("abaw-expr")
    scored = result.truth.scored
    x, y = result.truth.raw[scored], result.predictions.values[scored]
    frame = result.by_class().to_frame()[["Precision", "Recall", "F1", "Support"]]
    assert pytest.approx(np.array(precision_recall_fscore_support(x, y))) == frame.to_numpy().T


def test_the_worst_videos_and_the_bias():
    truth = scorer.make_truth("abaw-va", {"a": [[0, 0]], "b": [[0, 0], [-5, 0]], "c": [[1, 1]]})
    result = scorer.score(truth, {"a": [[0.3, 0]], "b": [[0.6, 0], [1, 1]], "c": [[1, 1]]})
    assert [row[:2] for row in result.worst_videos().rows] == [("b", 0.3), ("a", 0.15)]
    assert result.by_class().to_frame().Bias.tolist() == pytest.approx([0.3, 0])


def test_a_results_frame_holds_only_numbers():
    result = result_for("au")
    frame = result.to_frame()
    assert list(frame.index) == [*result.rules.classes, "Average"]
    assert frame.Overall.dtype == float
    assert frame.Overall["Average"] == result.score


@pytest.mark.parametrize("metric", ["ccc", "mse"])
def test_the_papers_table(metric):
    rules = scorer.rules_from_dict({"preset": "abaw-va", "metric": metric})
    challenge = Challenge(rules, np.random.default_rng(0))
    skills = {"weak_one": 0, "best": 0.56, "close": 0.5}
    systems = scorer.compare_systems({name: challenge.entry(x) for name, x in skills.items()})
    assert (systems.best, systems.worse_than_best) == ("best", ["weak_one"])
    lowest, middle, highest = sorted(found.p_value for found in systems.pairs.values())
    assert sorted(systems.p_values.values()) == [3 * lowest, max(3 * lowest, 2 * middle), highest]
    best, weak = (scorer.format_score(systems.results[n].score) for n in ("best", "weak_one"))
    assert f"**{best}** |" in systems.to_markdown()
    assert rf"\textbf{{{best}}} \\" in systems.to_latex()
    assert rf"{weak} \\" in systems.to_latex()
    assert [row[0].value for row in systems.table().cells if "≈" in row[-1].mark] == ["close"]
    assert list(systems.to_frame().columns) == ["Valence", "Arousal", "Average"]


def test_text_stays_text_in_every_form_of_a_table():
    table = scorer.Table("<b>", ["a|b", "c"], [["<script>\x1b[2J", "*x*"]], note="<i>")
    assert not any(tag in table.to_html() for tag in ("<b>", "<script>", "<i>"))
    assert r"| \<script\>\\x1b\[2J | \*x\* |" in table.to_markdown()
    assert "\x1b" not in repr(table)


def test_html_puts_groups_above_the_headings():
    groups = [("", 1), ("<Ours>", 2)]
    page = scorer.Table("", ["AU", "PI", "PS"], [["AU1", 0.5, 0.25]], groups=groups).to_html()
    assert '<th scope="colgroup" colspan="2">&lt;Ours&gt;</th></tr><tr><th scope="col"' in page
    assert all(f">{name}</th>" in page for name in ("PI", "AU1"))
    assert "<caption>" not in page


def test_the_plots_show_the_results_numbers():
    result = result_for("abaw-expr")
    overall = result.to_dict()["partitions"]["overall"]
    *_, interval, score = result.plot(Figure().subplots()).lines
    assert list(interval.get_xdata()) == overall["interval"]
    assert list(score.get_xdata()) == [result.score]
    cells = result.plot_confusion(Figure().subplots()).texts
    assert [int(cell.get_text()) for cell in cells] == np.ravel(overall["confusion"]).tolist()
    point = result.plot_precision_recall(Figure().subplots()).lines[0].get_xydata()[0]
    assert tuple(point[::-1]) == result.by_class().rows[0][1:3]
    lane = result.plot_video("46", Figure().subplots()).lines[0].get_ydata()
    is_predicted = (result.predictions.labels("46") == 0) & (result.truth.labels("46") != -1)
    assert list(lane[::2] < 0) == list(is_predicted)
    with pytest.raises(ValueError, match="track of classes"):
        result_for("abaw-va").plot_confusion()


@pytest.mark.parametrize(("preset", "plots"), [("au", 5), ("emotiw", 3), ("abaw-va", 4)])
def test_the_report_is_one_page(tmp_path, preset, plots):
    result = result_for(preset)
    result.write_report(tmp_path / "report.html", "ViT <b>", "vit.zip")
    page = (tmp_path / "report.html").read_text()
    assert page.count('src="data:image/svg') == page.count("src=") == plots
    assert f"{scorer.format_score(result.score)} (95% interval" in page
    assert "<h1>ViT &lt;b&gt;</h1>" in page
    assert "vit.zip" in page
    assert "Average" not in page  # the headline has it already
    assert "&lt;s1&gt;" in page


def test_a_single_target_is_shown_without_its_average(tmp_path):
    rules = scorer.Rules(unit="video", values="real", targets=["pain"], range=[0, 9], metric="mse")
    subjects = upload("video,subject,split\nt,1,train\na,1,test\nb,2,test\nc,2,test\n")
    truth = scorer.load_truth(rules, {"a": [1], "b": [5], "c": [8]}, subjects)
    result = scorer.score(truth, {"a": [2], "b": [5], "c": [6]})
    axes = result.plot(Figure().subplots())
    assert [label.get_text() for label in axes.get_yticklabels()] == ["Pain"]
    result.write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "MSE by partition" in page
    assert "Average" not in page


def test_without_matplotlib_the_report_has_its_tables(tmp_path, monkeypatch):
    for module in "matplotlib", "matplotlib.figure", "matplotlib.pyplot":
        monkeypatch.setitem(sys.modules, module, None)
    result = result_for("au")
    result.write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "Worst videos" in page
    assert "fera-portal[plots]" in page
    with pytest.raises(ModuleNotFoundError, match="pip install"):
        result.plot()


def test_scoring_loads_no_heavy_library():
    code = (
        "import sys, scorer; truth = scorer.make_truth('emotion', {'a': 'joy'});"
        "scorer.score(truth, {'a': 'joy'}).to_latex();"
        "print(*{'matplotlib', 'pandas', 'polars', 'rich'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_a_truth_says_which_videos_changed():
    rules = scorer.preset("abaw-va")
    labels = by_video(rules, 0, is_truth=True)
    labels["461"][3, 1] = 0.12345
    changed = scorer.make_truth(rules, labels)
    assert truth_for(rules).changed_videos(changed) == ["461"]
    assert truth_for(rules).changed_videos(changed.subset(VIDEOS[1:])) == ["46", "461"]
    assert changed.census() == {"overall": {"valence": 24, "arousal": 24}}


def test_the_worst_clips_are_spread_over_the_classes():
    words = ["anger"] * 20 + ["fear"] * 8 + ["joy"] * 8
    labels = {f"clip{number:02}": word for number, word in enumerate(words)}
    guess = dict.fromkeys(labels, "relief") | {"clip19": "sadness"}
    rows = scorer.score(scorer.make_truth("emotion", labels), guess).worst_videos(6).rows
    assert sorted(truth for _, truth, _ in rows) == sorted(["anger", "fear", "joy"] * 2)
    assert ("clip19", "anger", "sadness") in rows


def test_the_surest_mistakes_on_binary_clips_come_first():
    rules = scorer.Rules(unit="video", values="binary", targets=["smile"], metric="f1")
    truth = scorer.make_truth(rules, {"a": 0, "b": 1, "c": 0, "d": 1})
    result = scorer.score(truth, {"a": 0.55, "b": 0.4, "c": 0.99, "d": 0.7}, threshold=0.5)
    assert [row[0] for row in result.worst_videos().rows] == ["c", "a", "b"]


def test_signed_values_are_drawn_around_a_zero_line_with_ticks():
    truth = scorer.make_truth("abaw-va", {"v": [[-0.5, 0], [0.5, 0]]})
    axes = scorer.score(truth, {"v": [[0, 0], [0, 0]]}).plot_video("v", Figure().subplots())
    heights = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert sorted(set(heights.round(3))) == [-0.175, 0, 0.175]
    assert [tick.get_text() for tick in axes.child_axes[0].get_yticklabels()] == [
        "-1",
        "0",
        "1",
    ] * 2


def test_every_tick_of_the_confusion_matrix_says_what_it_is():
    axes = result_for("emotiw").plot_confusion(Figure().subplots())
    assert axes.get_xticklabels()[0].get_text() == "True Angry"
    assert axes.get_yticklabels()[0].get_text() == "Predicted Angry"


def test_a_subject_with_one_video_has_the_score_of_that_video():
    rules = scorer.preset("disfa")
    truth = scorer.load_truth(rules, by_video(rules, 0, is_truth=True), {v: v for v in VIDEOS})
    result = scorer.score(truth, by_video(rules, 1))
    worst = result.worst_videos().to_frame().F1
    assert worst.tolist() == result.by_subject().to_frame().F1[worst.index].tolist()


def test_a_caption_claims_only_what_its_table_shows():
    labels = {f"clip{n}": ["joy", "fear"][n % 2] for n in range(20)}
    truth = scorer.make_truth("emotion", labels)
    naive, ours = scorer.score(truth, dict.fromkeys(labels, "joy")), scorer.score(truth, labels)
    note = scorer.compare_systems({"Naive": naive, "Ours": ours, "Theirs": 0.6}).table().note
    assert "each of the other tested systems" in note
    assert "interval" not in note.lower()


def test_a_single_target_has_no_average():
    rules = scorer.rules_from_dict({"preset": "abaw-va", "targets": ["valence"]})
    result = scorer.score(truth_for(rules), by_video(rules, 1)).to_dict()
    assert "Average" not in repr(scorer.result_tables(result))
    assert "Average" in repr(scorer.score_table(scorer.disclosed(result, "score")))
