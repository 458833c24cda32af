"""From registering to the leaderboard, with every figure on the way compared to the cases."""

from statistics import fmean

from playwright.sync_api import expect

import scorer
from tests.browser import steps
from tests.browser.visitor import file_of
from tests.harness.data import case, expected, files_in, zip_of

EMAIL, NAME = "participant@example.org", "Participant"
AU, EMOTION = expected("au"), expected("emotion")


def test_the_whole_way(set_stage, database_url):
    walk(set_stage(database_url), has_script=True)


def test_the_whole_way_without_javascript(stage):
    walk(stage, has_script=False)


def walk(stage, has_script):
    portal = stage.portal.load()
    participant = stage.guest(java_script_enabled=has_script)
    organiser = stage.logged_in(portal.organiser(), java_script_enabled=has_script)
    steps.register(participant, portal, EMAIL, NAME)
    participant.sees("Your address is confirmed.", "Sign the EULA to get access")
    participant.follow("Sign the EULA")
    assert b"Signature:" in participant.download("Download as text")
    printed = participant.page.pdf()
    steps.hand_in_eula(participant, file_of("signed.pdf", printed))
    assert participant.open("/c/fera2011/tracks/au/submit").status == 403
    participant.follow("Go to your dashboard")
    approve_with_the_file_in_view(organiser, printed)

    steps.submit(participant, "Action units", case("au"), "Plain", has_script)
    shows_class_scores(participant, "F1 by class", AU)
    participant.sees("1 attempt left")
    participant.lacks("2AFC by class")
    confident = case("au", "with-confidences.zip")
    steps.submit(participant, "Action units", confident, "Confident", has_script)
    participant.lacks("2AFC by class")
    participant.insist("Show the full analysis")
    shows_everything_of_au(participant)

    steps.check(participant, "Action units", other_au_predictions(), has_script)
    participant.sees("No attempts are left")
    expect(participant.find("button", steps.CONFIRM)).to_have_count(0)

    steps.submit(participant, "Emotions", case("emotion"), "Words", has_script)
    shows_class_scores(participant, "Classification rate by class", EMOTION)
    participant.sees("0.4406", "0.7301", "0.5560")
    participant.lacks("Confusion matrix:")

    participant.follow("Leaderboard")
    (row,) = participant.table("Leaderboard")
    assert row[:3] == ["1", NAME, f"{AU['score']:.4f}"]
    assert row[4:] == [shown(each) for each in AU["partitions"]["overall"]["classes"].values()]
    participant.follow("Emotions")
    assert participant.table("Leaderboard")[0][:3] == ["1", NAME, f"{EMOTION['score']:.4f}"]

    organiser.follow("Submissions")
    assert len(organiser.table("Submissions")) == 3
    organiser.follow("#2, attempt 2")
    shows_everything_of_au(organiser)
    organiser.follow("Organise", "Submissions", "#3, attempt 1")
    shows_everything_of_emotions(organiser)


def approve_with_the_file_in_view(organiser, signed_copy):
    organiser.open("/admin")
    organiser.follow("Signed EULAs to review", "Review")
    organiser.sees(EMAIL, "Test institute")
    frame = organiser.page.get_by_title("The signed copy")
    expect(frame).to_be_in_viewport()
    assert organiser.page.request.get(frame.get_attribute("src")).body() == signed_copy
    organiser.press("Approve")
    organiser.sees("The EULA is approved.", "Nothing is waiting for review.")


def other_au_predictions():
    return zip_of({name: rows.replace(b"1", b"0") for name, rows in files_in(case("au")).items()})


def shown(found, key="score"):
    return scorer.format_score(found[key], 4)


def mean(partition, key):
    return scorer.format_score(fmean(found[key] for found in partition["classes"].values()), 4)


def shows_class_scores(visitor, title, result, key="score"):
    visitor.sees(f"{result['score']:.4f}")
    headings = visitor.find("group", title).get_by_role("columnheader").all_inner_texts()
    by_title = {scorer.PARTITIONS[name]: found for name, found in result["partitions"].items()}
    assert sorted(headings[1:]) == sorted(by_title)
    columns = [by_title[heading] for heading in headings[1:]]
    rows = [
        [label, *(shown(column["classes"][label], key) for column in columns)]
        for label in columns[0]["classes"]
    ]
    assert visitor.table(title) == [*rows, ["Average", *(mean(column, key) for column in columns)]]


def shows_everything_of_au(visitor):
    shows_class_scores(visitor, "F1 by class", AU)
    shows_class_scores(visitor, "2AFC by class", AU, "two_afc")


def shows_everything_of_emotions(visitor):
    shows_class_scores(visitor, "Classification rate by class", EMOTION)
    for name, partition in EMOTION["partitions"].items():
        rows = visitor.table(f"Confusion matrix: {scorer.PARTITIONS[name].lower()}")
        assert [list(map(int, row[1:])) for row in rows] == partition["confusion"]
