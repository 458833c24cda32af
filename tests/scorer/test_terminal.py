import sys

import pytest

import scorer
from scorer import terminal
from tests.scorer.builders import WORD_MANIFEST, WORDS
from tests.scorer.stored import RESULTS

TRICKY = "[bold]\x1b[2J:smile:"


def test_a_rationed_result_prints_what_it_has(capsys):
    result = scorer.disclosed(RESULTS["emotion"], "classes")
    classes = {"joy": {"score": 0.3125}, TRICKY: {"score": None}}
    result["partitions"] = {"overall": result["partitions"]["overall"] | {"classes": classes}}
    terminal.print_result(result | {"score": 0.3125, "interval": [0.2, 0.41], "signature": TRICKY})
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"Joy 0.313", "Score: 0.313 (95% interval 0.20 to 0.41)"} <= set(lines)
    assert r"[bold]\x1b[2J:smile: n/a" in lines
    assert not any("Confusion" in line or "\x1b" in line for line in lines)


def test_names_and_messages_are_never_markup_or_escapes(capsys):
    summary = scorer.make_predictions(WORD_MANIFEST, WORDS).summary()
    terminal.print_summary(summary | {"ignored": [TRICKY], "warnings": [TRICKY]})
    terminal.print_problems([{"code": "x", "video": None, "message": TRICKY}])
    assert capsys.readouterr().out.count(r"[bold]\x1b[2J:smile:") == 3


@pytest.mark.parametrize("columns", [10, 50])
def test_a_narrow_screen_breaks_lines_between_words(capsys, monkeypatch, columns):
    subjects = scorer.Subjects({"seen": "test_001"}, {video: video for video in WORDS})
    truth = scorer.make_truth("emotion", WORDS, subjects)
    result = scorer.score(truth, scorer.make_predictions(truth.manifest, WORDS)).to_dict()

    def printed(columns):
        monkeypatch.setenv("COLUMNS", str(columns))
        terminal.print_result(result | {"signature": "s"})
        return capsys.readouterr().out.replace("-", "")

    wide = printed(200)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    narrow = printed(columns)
    assert sorted(narrow.split()) == sorted(wide.split())
    assert max(map(len, narrow.splitlines())) <= 50 < max(map(len, wide.splitlines()))


def test_columns_line_up_under_wide_and_combining_characters():
    table = scorer.Table("", ["Name", "F1"], [["王伟", 1], ["Rene\u0301", 2], ["Anne", 3]])
    assert repr(table).splitlines()[2:] == ["王伟    1", "Rene\u0301    2", "Anne    3"]
