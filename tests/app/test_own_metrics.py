"""A challenge that is ranked by a package's metric, while that package comes, changes and goes."""

import json

import pytest

from app.organising.rule_form import as_fields, from_fields, starting_rules
from tests.harness.packages import WORD_OVERLAP

TEXTS = {f"clip{number}": f"the brows rise {'again ' * (number % 3)}" for number in range(12)}
BOARD = "/c/fera2011/tracks/qa/leaderboard"


def jsonl(answers):
    rows = ({"video": video, "answer": answer} for video, answer in answers.items())
    return "\n".join(map(json.dumps, rows)).encode()


def write_questions(folder):
    for split, texts in ("test", TEXTS), ("train", {"old": "the lips part"}):
        (folder / "qa" / split).mkdir(parents=True)
        (folder / "qa" / split / "answers.jsonl").write_bytes(jsonl(texts))
    rules = 'unit = "video"\nvalues = "text"\nmetric = "word_overlap"\n'
    (folder / "challenge.toml").write_text(f"[tracks.qa]\n{rules}")
    return folder


def send(person, answer):
    return person.upload("submissions", jsonl(dict.fromkeys(TEXTS, answer)), "qa", "all.jsonl")


@pytest.fixture
def portal(empty_portal, packages, tmp_path):
    packages.install(WORD_OVERLAP, "word_overlap")
    portal = empty_portal.load(folder=write_questions(tmp_path / "set"))
    assert send(portal.person("far"), "lips").status_code == 201
    assert send(portal.person("near"), "the brows rise").status_code == 201
    return portal


def test_it_ranks_and_its_results_outlast_its_package(portal, packages):
    person, guest = portal.person("late"), portal.guest()
    assert person.api("GET", "tracks/qa/downloads/train").status_code == 200
    packages.uninstall()
    assert guest.ranking("qa") == [(1, "near"), (2, "far")]
    for page in BOARD, "/c/fera2011/format", "/c/fera2011/tracks/qa/exports/leaderboard.tex":
        assert "Word overlap" in guest.text(page)
    organiser = portal.organiser()
    assert "Word overlap" in organiser.text("/submissions/1")
    assert "word_overlap" in organiser.text("/admin/c/fera2011/rules/qa")
    for reply in send(person, "brows"), person.upload("check", jsonl(TEXTS), "qa", "all.jsonl"):
        assert (reply.status_code, "Install the package my-metrics" in reply.text) == (424, True)
    packages.install(WORD_OVERLAP, "word_overlap")
    assert send(person, "brows").json()["attempts_left"] == 1


def test_a_test_set_whose_answers_all_differ_is_imported(empty_portal, packages, tmp_path):
    packages.install(WORD_OVERLAP, "word_overlap")
    folder = write_questions(tmp_path / "set")
    answers = {f"clip{number}": f"take {number}" for number in range(40)}
    (folder / "qa/test/answers.jsonl").write_bytes(jsonl(answers))
    person = empty_portal.load(folder=folder).person("a")
    assert person.scored(jsonl(answers), "qa", name="all.jsonl")["result"]["score"] == 1


def test_a_new_version_may_score_only_if_it_changes_no_score(portal, packages):
    person = portal.person("late")
    for version, change, said in (
        ("1.1", "1 / (answer != 'brows') * ", "my-metrics 1.1 mended"),
        ("2.0", "0.5 * ", "Install my-metrics==1.0 again"),
    ):
        source = WORD_OVERLAP.replace("return 2 *", f"return {change}2 *")
        packages.install(source, "word_overlap", version=version)
        reply = send(person, "brows")
        assert (reply.status_code, said in reply.text) == (424, True)
    packages.install(WORD_OVERLAP, "word_overlap", version="1.2")
    receipt = send(person, "brows").json()
    assert receipt["attempts_left"] == 1
    assert receipt["result"]["signature"].endswith("|metric:my-metrics==1.2")


def test_the_form_offers_it(packages):
    packages.install(WORD_OVERLAP, "word_overlap")
    text, ratings = starting_rules("text"), starting_rules("real")
    assert from_fields(text, as_fields(text)) == text
    own = from_fields(ratings, {"metric": "word_overlap"})
    assert (own.ranked_by.title, from_fields(own, {"metric": "ccc"})) == ("Word overlap", ratings)
