"""Labels stay hidden in every kind of track, and so does where they are not annotated."""

import re
from contextlib import ExitStack, closing

import numpy as np
import pytest

import scorer
from tests.app.labels.kinds import TRACKS
from tests.app.labels.readable import comparable, differences, everything_readable
from tests.harness.data import write_tracks, zipped
from tests.harness.portal import Portal


@pytest.fixture
def pair(tmp_path):
    """Gives two portals that differ only in their test labels, and the tracks of the first."""
    with ExitStack() as stack:

        def load(kinds, change):
            portals = []
            for side in ("theirs", "ours"):
                folder = tmp_path / side / "dataset"
                tracks = write_tracks(folder, kinds)
                if side == "theirs":
                    for track in tracks.values():
                        rewrite_test_labels(track, change(track))
                portal = stack.enter_context(closing(Portal(tmp_path / side)))
                portals.append(portal.load(folder=folder))
            return portals, tracks

        yield load


def rewrite_test_labels(track, labels):
    before = track.truth
    for video, name, content in scorer.label_files(scorer.make_truth(track.rules, labels)):
        (track.folder / "test" / video / name).write_bytes(content)
    after = track.truth
    assert after.changed_videos(before)
    has_gaps = track.rules.missing is not None or track.rules.has_subtasks
    assert not has_gaps or not np.array_equal(after.scored, before.scored)


def other_labels_and_gaps(track):
    """Moves the labels about, and leaves the whole first video unannotated if the rules allow."""
    videos, rules = list(track.labels), track.rules
    if rules.unit == "frame":
        labels = {video: track.labels[video][::-1] for video in videos}
    else:
        labels = dict(zip(videos, reversed(track.labels.values()), strict=True))
    if rules.has_events:  # Other videos have none, and there are fewer in all.
        labels = {video: events[1:] for video, events in labels.items()}
    if rules.missing is not None and not isinstance(labels[videos[0]], str):
        labels[videos[0]] = np.full_like(labels[videos[0]], rules.missing)
    return labels


def test_nothing_before_a_score_depends_on_labels_or_gaps(pair):
    portals, tracks = pair(TRACKS, other_labels_and_gaps)

    def replies(portal):
        person, found = portal.person("a"), {}
        for slug, track in tracks.items():
            guesses = track.guesses(0.5)
            files = {
                "whole": track.predictions(0.5),
                "short": zipped(dict(list(guesses.items())[1:]), protocol=track.rules),
                "sample": person.api("GET", f"tracks/{slug}/sample").content,
            }
            if track.rules.has_events:  # It may lack videos, but not all of them.
                files["short"] = zipped({"other": []}, protocol=track.rules)
            for name, content in files.items():
                found[slug, name] = person.upload("check", content, slug)
            assert [found[slug, name].status_code for name in files] == [200, 422, 200]
            found[slug, "refused"] = person.submit(files["short"], slug)
            form = f"/c/fera2011/tracks/{slug}/submit"
            found[slug, "page"] = person.do(form, {"file": ("p.zip", files["whole"])})
        return comparable(found | everything_readable(portal, person, list(tracks)))

    assert differences(*map(replies, portals)) == []


def test_not_even_the_full_analysis_tells_where_in_a_video_the_gaps_are(pair):
    """An answer that is constant in each video scores the same however its frames are ordered."""
    by_frame = {slug: TRACKS[slug] for slug in ("aus", "expr", "va", "intensity", "sum")}
    portals, tracks = pair(
        by_frame, lambda track: {video: rows[::-1] for video, rows in track.labels.items()}
    )

    def replies(portal):
        person, found = portal.person("a"), {}
        for slug, track in tracks.items():
            guesses = track.guesses(0.8).items()
            constant = {video: np.repeat(rows[:1], len(rows), axis=0) for video, rows in guesses}
            receipt = person.scored(zipped(constant, protocol=track.rules), slug)
            found[slug] = person.api("POST", f"tracks/{slug}/give-up")
            assert found[slug].json()["submissions"][0]["feedback"] == "everything"
            for page in ("", "/latex"):
                found[slug, page] = person.get(f"/submissions/{receipt['id']}{page}")
        return comparable(found | everything_readable(portal, person, list(tracks)))

    assert differences(*map(replies, portals)) == []


def test_every_kind_is_rounded_and_keeps_its_details_until_asked(empty_portal, tmp_path):
    tracks = write_tracks(tmp_path / "kinds", TRACKS)
    person = empty_portal.load(folder=tmp_path / "kinds").person("a")
    ids = [person.scored(track.predictions(0.6), slug)["id"] for slug, track in tracks.items()]

    # The offer of the analysis names its parts, without any score.
    offer = r"It adds:</p>\s*<ul>[^.]*?</ul>"

    def places_showing(*patterns):
        replies = everything_readable(empty_portal, person, list(tracks))
        for path in (f"/submissions/{id_}{page}" for id_ in ids for page in ("", "/latex")):
            replies[path] = person.get(path)
        about_results = ("submissions", "leaderboard", "exports", "dashboard", "status")
        texts = {
            path: re.sub(offer, "", reply.text)
            for path, reply in replies.items()
            if any(word in path for word in about_results) and not path.endswith("/file")
        }
        return [[path for path in texts if re.search(each, texts[path])] for each in patterns]

    finer, details = (
        r"\d\.\d{5}",
        r'"confusion"|Confusion m|View: |view=|"pearson"|Pearson|"details":\[\{',
    )
    assert places_showing(finer, details) == [[], []]
    for slug in tracks:
        person.api("POST", f"tracks/{slug}/give-up")
    too_fine, shown = places_showing(finer, details)
    assert too_fine == []
    assert len(shown) > len(tracks)
    assert not [path for path in shown if "leaderboard" in path or "exports" in path]
