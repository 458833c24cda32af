"""The cases give their expected results, as far as the feedback rule shows them."""

import json
import re
from datetime import timedelta

import pytest

from tests.app.labels.readable import everything_readable
from tests.app.labels.steps import give_up, grant
from tests.app.teams.steps import set_phase
from tests.harness.data import case, emotions, expected, files_in
from tests.harness.in_process import invoke
from tests.harness.portal import CLOSES, text_of
from tests.support import CASES

SUBMIT = "/c/fera2011/tracks/{}/submit"


def assert_holds(found, wanted, without=(), within=1e-6):
    """`found` has everything in `wanted`, apart from the keys left out, which it must lack."""
    for key, value in wanted.items():
        if key in without:
            assert found.get(key) is None
        elif isinstance(value, dict):
            assert_holds(found[key], value, without, within)
        elif isinstance(value, float):
            assert found[key] == pytest.approx(value, abs=within)
        else:
            assert found[key] == value


@pytest.mark.parametrize("track", ["au", "emotion"])
def test_every_form_gives_the_expected_result(portal, track):
    organiser = portal.organiser()
    paths = sorted((CASES / track / "same").iterdir())
    assert len(paths) >= 3
    for number, path in enumerate(paths):
        person = portal.person(f"p{number}")
        receipt = person.scored(path.read_bytes(), track, name=path.name)
        assert_holds(receipt["result"], expected(track), ("two_afc", "confusion"), within=5.1e-5)
        whole = organiser.api("GET", f"tracks/{track}/submissions/{receipt['id']}").json()
        lacking = () if "confidences" in path.name else ("two_afc",)
        assert_holds(whole["result"], expected(track), without=lacking)


@pytest.mark.parametrize("track", ["au", "emotion"])
def test_refusals_are_those_of_the_offline_check(portal, track, tmp_path):
    person = portal.person("a")
    manifest = tmp_path / "manifest.json"
    manifest.write_bytes(person.get(f"/c/fera2011/tracks/{track}/manifest").content)
    for path in sorted((CASES / track / "refused").iterdir()):
        offline = invoke("check", track, "--manifest", manifest, "--pred", path, "--json")
        for call in ("check", "submissions"):
            reply = person.upload(call, path.read_bytes(), track, path.name)
            assert reply.status_code == 422
            assert reply.headers["content-type"] == "application/problem+json"
            assert reply.json()["problems"] == json.loads(offline.stdout)["problems"]
    assert person.attempts_left(track) == 2


@pytest.mark.parametrize(
    ("track", "name"), [("au", "with-confidences.zip"), ("emotion", "clean.zip")]
)
def test_portal_and_offline_scorer_agree(portal, track, name):
    portal.person("a").scored(case(track, name), track)
    receipt = portal.organiser().api("GET", f"tracks/{track}/submissions/1").json()
    folder = CASES / track
    inputs = ("--truth", folder / "truth.zip", "--subjects", folder / "subjects.csv")
    offline = invoke("score", track, *inputs, "--pred", folder / "same" / name, "--json")
    assert receipt["result"] == json.loads(offline.stdout)
    assert receipt["label_version"] == 1


def test_pages_show_the_papers_tables(portal):
    person = portal.person("a")
    draft = person.do(SUBMIT.format("emotion"), {"file": ("p.zip", case("emotion"))})
    result = person.do(draft.url.path)
    assert "Average 0.4406 0.7301 0.5560" in text_of(result)
    assert "anger 24 16 6 1 8" not in text_of(result)
    assert "anger 24 16 6 1 8" in portal.organiser().text(result.url.path)
    latex = person.get(f"{result.url.path}/latex").text
    assert re.search(r"Average.*0\.4406.*0\.7301.*0\.5560", latex)


def test_details_come_on_request_and_not_with_the_last_attempt(portal):
    person = portal.person("a")
    first = person.scored(emotions(30))["result"]
    assert set(first["partitions"]["overall"]) == {
        "title",
        "breakdown",
        "score",
        "videos",
        "classes",
    }
    assert set(first["partitions"]["overall"]["classes"]["joy"]) == {"score"}
    assert first["interval"] == [round(bound, 2) for bound in first["interval"]]
    assert "confusion" not in person.scored(emotions(20))["result"]["partitions"]["overall"]
    give_up(person)
    assert "confusion" in person.submissions()[0]["result"]["partitions"]["overall"]


@pytest.mark.parametrize("feedback", ["none", "score"])
def test_stricter_feedback_holds_everywhere_even_with_a_public_leaderboard(contest, feedback):
    """The portal no longer saves feedback "none" with a public board, but 1.0 did."""
    set_phase(contest, "challenge", feedback=feedback, leaderboard="public")
    person, result = contest.person("a"), expected("emotion")
    receipt = person.scored(case("emotion"))
    assert (receipt["result"] is None) == (feedback == "none")
    assert person.api("POST", "tracks/emotion/give-up").status_code == 409

    def places_showing(*patterns):
        texts = [
            reply.text
            for viewer in (person, contest.guest())
            for path, reply in everything_readable(contest, viewer).items()
            if path not in ("/docs", "/openapi.json")
        ]
        return [sum(bool(re.search(pattern, text)) for text in texts) for pattern in patterns]

    overall, rank = rf"{result['score']:.4f}", r'"rank": ?1|>Rank<|ranked <strong>'
    by_class = r"0\.88[89]|0\.7[23]\d|0\.44[01]"
    is_shown = [count > 0 for count in places_showing(by_class, overall, rank)]
    assert is_shown == [False, feedback == "score", feedback == "score"]
    contest.now = CLOSES
    assert min(places_showing(by_class, overall, rank)) > 5


def test_an_extension_hides_a_published_leaderboard_from_nobody(contest):
    set_phase(contest, "challenge", feedback="none", leaderboard="public")
    late, organiser = contest.person("late"), contest.organiser()
    contest.person("punctual").scored(emotions(1))
    phases = "/admin/c/fera2011/phases"
    assert "Leaderboard hidden because the phase shows no scores" in organiser.text(phases)
    contest.now = CLOSES
    fields = {"round": "emotion/challenge", "reason": "Power cut", "ends_at": "2030-03-01T03:30"}
    action = f"/admin/c/fera2011/participants/{late.id}/grant"
    assert "the public leaderboard shows them scores" in text_of(organiser.post(action, **fields))
    organiser.do(action, **fields)
    assert "Leaderboard hidden" not in organiser.text(phases)
    assert contest.guest().ranking() == [(1, "punctual")]


def test_an_extension_gets_no_more_feedback_than_the_open_phase_gave(contest):
    set_phase(contest, "challenge", feedback="none")
    late, punctual = contest.person("late"), contest.person("punctual")
    punctual.scored(emotions(1))
    contest.now = CLOSES
    organiser = contest.organiser()
    for _ in range(2):
        grant(organiser, late, "challenge", ends_at="2030-03-01T03:30")
    assert late.scored(emotions(2))["result"] is None
    assert punctual.submissions()[0]["feedback"] == "classes"
    contest.now = CLOSES + timedelta(minutes=30)
    assert late.submissions()[0]["feedback"] == "classes"
    assert organiser.ranking() == [(1, "punctual"), (2, "late")]


def test_many_files_at_once_are_kept_as_one_zip(portal):
    person, files = portal.person("a"), files_in(case("au"))
    parts = [("file", (f"../run/{name}", content)) for name, content in files.items()]
    receipt = person.api("POST", "tracks/au/submissions", files=parts).json()
    assert receipt["result"]["score"] == round(expected("au")["score"], 4)
    kept = files_in(person.get(f"/submissions/{receipt['id']}/file").content)
    assert kept == {f"run/{name}": content for name, content in files.items()}


def test_the_sample_is_valid_and_is_recognised(portal):
    person = portal.person("a")
    for track in ("au", "emotion"):
        sample = person.api("GET", f"tracks/{track}/sample").content
        assert "sample" in person.upload("check", sample, track).json()["warnings"][0]


def test_too_large_is_refused_with_or_without_a_stated_length(portal):
    person = portal.person("a")
    most = person.api("GET", "tracks/emotion/manifest").json()["limits"]["upload_bytes"]
    assert person.submit(bytes(most + 1)).status_code == 413
    assert person.submit(bytes(2 * most)).json()["problems"][0]["code"] == "too_large"
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="p"\r\n\r\n'
    chunked = person.api(
        "POST",
        "tracks/emotion/submissions",
        content=iter([head, bytes(2 * most)]),
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    assert chunked.status_code == 413
    assert person.attempts_left() == 2
