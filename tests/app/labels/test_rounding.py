"""Nothing that a participant or the public sees is finer than the stated rounding."""

import itertools
import json
import re
from contextlib import closing

import pytest

import scorer
from tests.app.labels.readable import comparable, differences, everything_readable
from tests.app.labels.steps import change_evaluations, give_up
from tests.harness.data import case, emotions, true_emotions, write_dataset
from tests.harness.portal import Portal
from tests.scorer.stored import RESULTS
from tests.support import CASES

PAGE = "/c/fera2011/tracks/emotion/leaderboard"
BY_VIDEO = "/admin/c/fera2011/tracks/emotion/submissions/1/videos"
SORTED = ("classes=true", "by=joy", "by=fear&partition=person_specific")
FINER = re.compile(r"\d\.\d{5}")


def offline(labels):
    subjects = scorer.load_subjects(CASES / "emotion" / "subjects.csv")
    truth = scorer.make_truth("emotion", labels, subjects)
    return scorer.score(truth, CASES / "emotion" / "same" / "clean.zip").to_dict()


def swap_that_keeps_the_matrices():
    """Swaps two videos' labels so that only the scores by video tell."""
    labels = true_emotions()
    result = offline(labels)
    manifest = scorer.make_truth("emotion", labels).manifest
    predictions = scorer.read_predictions(manifest, CASES / "emotion" / "same" / "clean.zip")
    sent = {video: predictions.labels(video) for video in labels}
    for one, other in itertools.combinations(labels, 2):
        if labels[one] == labels[other]:
            continue
        swap = {one: labels[other], other: labels[one]}
        if (sent[one] == labels[one]) != (sent[other] == labels[other]) and offline(
            labels | swap
        ) == result:
            return swap
    raise AssertionError("no such swap")


def test_labels_swapped_under_the_same_confusion_matrices_look_the_same(portal, tmp_path):
    def replies(portal):
        person, organiser = portal.person("a"), portal.organiser()
        found = {"submit": person.submit(case("emotion"))}
        found["give-up"] = person.api("POST", "tracks/emotion/give-up")
        assert "confusion" in found["give-up"].text
        found |= everything_readable(portal, person, queries=SORTED)
        guest = portal.guest()
        guest.get("/login")  # which sets a random cookie
        public = everything_readable(portal, guest, queries=SORTED)
        found |= {f"public {path}": reply for path, reply in public.items() if reply.is_success}
        assert [key for key, reply in found.items() if FINER.search(reply.text)] == []
        return comparable(found), organiser.get(BY_VIDEO).text

    folder = write_dataset(tmp_path / "swapped")
    for video, word in swap_that_keeps_the_matrices().items():
        (folder / "emotion" / "test" / video / f"{video}-emotion.dat").write_text(word)
    with closing(Portal(tmp_path / "other").load(folder=folder)) as other:
        (ours, our_videos), (theirs, their_videos) = replies(portal), replies(other)
    assert our_videos != their_videos
    assert differences(ours, theirs) == []


def test_sorting_by_class_tells_nothing_beyond_the_fourth_decimal(portal):
    for name, wrong in (("First", 1), ("Second", 30)):
        portal.person(name.lower(), name=name).scored(emotions(wrong))

    def make_second_slightly_better(evaluation):
        result = json.loads(json.dumps(evaluation.result))
        result["partitions"]["overall"]["classes"]["joy"]["score"] = 0.5 + evaluation.id * 1e-6
        evaluation.result = result

    change_evaluations(portal, make_second_slightly_better)
    public, exact = (each.text(f"{PAGE}?by=joy") for each in (portal.guest(), portal.organiser()))
    assert public.index("First") < public.index("Second")
    assert exact.index("Second") < exact.index("First")


@pytest.mark.parametrize("is_organiser_first", [True, False])
def test_organisers_keep_every_digit_and_no_cache_hands_it_on(portal, is_organiser_first):
    person, organiser = portal.person("a"), portal.organiser()
    person.scored(emotions(7))
    api = "/api/v1/challenges/fera2011/tracks/emotion"
    paths = [PAGE, f"{api}/leaderboard", f"{api}/submissions/1", f"{api}/exports/classes.csv"]
    viewers = [organiser, person] if is_organiser_first else [person, organiser]
    for viewer in viewers * 2:
        for path in paths:
            assert bool(FINER.search(viewer.api("GET", path).text)) == (viewer is organiser), path
    organiser.do("/admin/c/fera2011/preview")
    assert not FINER.search(organiser.get(PAGE).text)


def test_a_result_stored_by_version_1_is_rounded_too(portal):
    person = portal.person("a")
    person.scored(case("emotion"))
    give_up(person)
    old = RESULTS["emotion"]
    assert FINER.search(json.dumps(old))
    change_evaluations(portal, lambda evaluation: setattr(evaluation, "result", old))
    replies = everything_readable(portal, person, queries=SORTED)
    assert [path for path, reply in replies.items() if FINER.search(reply.text)] == []
    assert "Confusion matrix: overall" in person.text("/submissions/1")
    assert person.board()["entries"][0]["score"] == round(old["score"], 4)
