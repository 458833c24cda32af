"""The cases give their expected results, as far as the feedback rule shows them."""

import json

import pytest

from tests.harness.data import case, emotions, expected, files_in
from tests.harness.portal import CLOSES, text_of
from tests.harness.servers import fera
from tests.support import CASES

SUBMIT = "/c/fera2011/tracks/{}/submit"


def assert_holds(found, wanted, without=()):
    """`found` has everything in `wanted`, apart from the keys left out, which it must lack."""
    for key, value in wanted.items():
        if key in without:
            assert found.get(key) is None
        elif isinstance(value, dict):
            assert_holds(found[key], value, without)
        else:
            assert found[key] == (pytest.approx(value) if isinstance(value, float) else value)


@pytest.mark.parametrize("track", ["au", "emotion"])
def test_every_form_gives_the_expected_result(portal, track):
    organiser = portal.organiser()
    paths = sorted((CASES / track / "same").iterdir())
    assert len(paths) >= 3
    for number, path in enumerate(paths):
        person = portal.person(f"p{number}")
        receipt = person.scored(path.read_bytes(), track, name=path.name)
        assert_holds(receipt["result"], expected(track), without=("two_afc", "confusion"))
        whole = organiser.api("GET", f"tracks/{track}/submissions/{receipt['id']}").json()
        lacking = () if "confidences" in path.name else ("two_afc",)
        assert_holds(whole["result"], expected(track), without=lacking)


@pytest.mark.parametrize("track", ["au", "emotion"])
def test_refusals_are_those_of_the_offline_check(portal, track, tmp_path):
    person = portal.person("a")
    manifest = tmp_path / "manifest.json"
    manifest.write_bytes(person.get(f"/c/fera2011/tracks/{track}/manifest").content)
    for path in sorted((CASES / track / "refused").iterdir()):
        offline = fera("check", track, "--manifest", manifest, "--pred", path, "--json")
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
    """Scenario 25."""
    receipt = portal.person("organiser", organiser=True).scored(case(track, name), track)
    folder = CASES / track
    inputs = ("--truth", folder / "truth.zip", "--subjects", folder / "subjects.csv")
    offline = fera("score", track, *inputs, "--pred", folder / "same" / name, "--json")
    assert receipt["result"] == json.loads(offline.stdout)
    assert receipt["label_version"] == 1


def test_pages_show_the_papers_tables(portal):
    person = portal.person("a")
    draft = person.do(SUBMIT.format("emotion"), {"file": ("p.zip", case("emotion"))})
    result = person.do(draft.url.path)
    assert "Mean 0.441 0.730 0.556" in text_of(result)
    assert "anger 24 16 6 1 8" not in text_of(result)
    assert "anger 24 16 6 1 8" in portal.organiser().text(result.url.path)
    assert r"Average & 0.441 & 0.730 & 0.556 \\" in person.get(f"{result.url.path}/latex").text


def test_details_come_with_the_last_attempt_of_an_open_ended_phase(portal):
    person = portal.person("a")
    first = person.scored(emotions(30))["result"]
    assert set(first["partitions"]["overall"]) == {"score", "videos", "classes"}
    assert set(first["partitions"]["overall"]["classes"]["joy"]) == {"score"}
    assert first["interval"] == [round(bound, 2) for bound in first["interval"]]
    assert "confusion" in person.scored(emotions(20))["result"]["partitions"]["overall"]
    assert "confusion" in person.submissions()[0]["result"]["partitions"]["overall"]


def test_details_wait_for_the_deadline(contest):
    person = contest.person("a")
    person.scored(case("au"), "au")
    last = person.scored(case("au", "with-confidences.zip"), "au")
    assert "two_afc" not in json.dumps(person.submissions("au"))
    assert "2AFC by class" not in person.text(f"/submissions/{last['id']}")
    contest.now = CLOSES
    assert_holds(person.submissions("au")[1]["result"], expected("au"))
    assert "2AFC by class" in person.text(f"/submissions/{last['id']}")


@pytest.mark.parametrize("feedback", ["none", "score"])
def test_stricter_feedback_holds_everywhere(empty_portal, feedback):
    portal = empty_portal.load(
        f"[[phases]]\nslug='c'\nname='C'\nopens_at=2030-01-01\ntest_release_at=2030-01-01\n"
        f"closes_at=2031-01-01T12:00:00\nfeedback='{feedback}'\nleaderboard='public'"
    )
    person = portal.person("a")
    receipt = person.scored(case("emotion"))
    assert (receipt["result"] is None) == (feedback == "none")
    page = f"/submissions/{receipt['id']}"
    seen = [
        json.dumps(receipt),
        json.dumps(person.board(params={"classes": True})),
        person.text(page),
    ]
    seen += [person.get(f"{page}/latex").text, person.text("/c/fera2011/leaderboard")]
    seen += [person.api("GET", "tracks/emotion/exports/classes.csv").text]
    assert not [text for text in seen if "0.889" in text or "0.8888" in text]


def test_many_files_at_once_are_kept_as_one_zip(portal):
    person, files = portal.person("a"), files_in(case("au"))
    parts = [("file", (f"../run/{name}", content)) for name, content in files.items()]
    receipt = person.api("POST", "tracks/au/submissions", files=parts).json()
    assert receipt["result"]["score"] == pytest.approx(expected("au")["score"])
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
