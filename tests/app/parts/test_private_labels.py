"""Until the close, the private labels change nothing that a participant gets."""

import io
import json
import re
import shutil
from contextlib import ExitStack, closing
from itertools import compress

import pytest

import scorer
from app.labels import parts, scoring
from app.labels.drawing import draw_private_part
from app.labels.probing import numbers_shown, safe_numbers
from benchmarks.live_probing import probe_portal
from tests.app.labels.kinds import TRACKS
from tests.app.labels.readable import comparable, differences, everything_readable
from tests.app.parts.steps import ADMIN, phase, stored_parts
from tests.harness.data import MadeUpTrack, write_tracks
from tests.harness.portal import CLOSES, RELEASE, Portal
from tests.scorer.made_up import truth_for


def write_labels(track, labels):
    shutil.rmtree(track.folder / "test")
    if track.rules.has_events:  # Predictions leave out the videos without any.
        (track.folder / "test").mkdir()
        table = scorer.load_truth(track.rules, labels).to_frame()
        table.to_csv(track.folder / "test/labels.csv", index=False)
        return
    with (track.folder / "test.zip").open("wb") as file:
        scorer.write_submission(file, labels, protocol=track.rules)
    shutil.unpack_archive(track.folder / "test.zip", track.folder / "test")
    (track.folder / "test.zip").unlink()


def history(portal, slug, track, fixed):
    """Lets two people take part, and gives all that they and a visitor were sent."""
    one, other, organiser = portal.person("one"), portal.person("other"), portal.organiser()
    replies = {}
    baseline = {"file": ("b.zip", track.predictions(0.3, 9))}
    organiser.do(f"{ADMIN}/tracks/{slug}/references", baseline, name="Base")
    for number, person in enumerate((one, one, one, other, one)):
        replies["sent", number] = person.submit(track.predictions(0.6, number % 4), slug)
    replies["again"] = one.submit(track.predictions(0.6, 0), slug)
    replies["chosen"] = one.api("POST", f"tracks/{slug}/submissions/2/choose")
    replies["analysis"] = one.api("POST", f"tracks/{slug}/give-up")
    write_labels(track, fixed)
    portal.load(folder=track.folder.parent)
    organiser.do(f"{ADMIN}/labels/1/2")
    queries = ("classes=true", "part=public", "part=private")
    visitor = portal.guest()
    visitor.get("/login")  # the first form sets a random cookie
    for person in (one, visitor):
        readable = everything_readable(portal, person, [slug], queries)
        replies |= {(person.email, path): reply for path, reply in readable.items()}
    mails = [(mail.subject, mail.body) for mail in portal.mails(one.email)]
    assert mails and replies["analysis"].json()["submissions"][0]["feedback"] == "everything"
    return comparable(replies) | {"mail": mails}


@pytest.mark.parametrize("slug", ["intensity", "clips", "strs"])
def test_two_portals_that_differ_only_in_their_private_labels(tmp_path, slug):
    """The first draws the parts. The second is given them, with other private labels."""
    ours, theirs = (
        write_tracks(tmp_path / name, {slug: TRACKS[slug]}, phase(), videos=24)[slug]
        for name in ("ours", "theirs")
    )
    with ExitStack() as stack:
        first, second = (stack.enter_context(closing(Portal(tmp_path / name))) for name in "ab")
        write_labels(ours, ours.guesses(1))
        (private,) = stored_parts(first.load(folder=ours.folder.parent))
        header, *rows = (ours.folder / "subjects.csv").read_text().splitlines()
        parts = ["private" if row.split(",")[0] in private else "public" for row in rows]
        lines = [f"{header},part", *map(",".join, zip(rows, parts, strict=True))]
        (theirs.folder / "subjects.csv").write_text("\n".join(lines))

        def with_other_private_labels(seed):
            other = ours.guesses(0.2, seed)
            return ours.guesses(1) | {video: other[video] for video in private}

        write_labels(theirs, with_other_private_labels(11))
        second.load(folder=theirs.folder.parent)
        twin = MadeUpTrack(ours.rules, ours.labels, theirs.folder)
        first.now = second.now = RELEASE
        seen = history(first, slug, ours, with_other_private_labels(12))
        assert differences(seen, history(second, slug, twin, with_other_private_labels(13))) == []
        first.now = second.now = CLOSES
        assert first.guest().board(slug) != second.guest().board(slug)


def test_probing_climbs_the_public_part_and_not_the_ranking(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_secret_seed", lambda: 0)
    divided = probe_portal(tmp_path / "default", seed=0, attempts=20)
    assert divided.shown > 0.15
    assert divided.ranked < 0.02
    assert probe_portal(tmp_path / "off", seed=0, attempts=20, private_part="off").ranked > 0.15


@pytest.mark.parametrize("preset", scorer.presets())
def test_every_preset_is_scored_on_its_parts_and_names_neither_by_a_hash(preset):
    """The hash of a part's own ids would let guesses of them be tested offline."""
    rules = scorer.preset(preset)
    truth = truth_for(rules)
    predictions = scorer.read_predictions(truth.asked, sample_of(truth.asked))
    private = list(compress(truth.manifest.videos, draw_private_part(truth, seed=0)))
    assert 0 < len(private) < len(truth.manifest.videos)
    assert safe_numbers(truth) < numbers_shown(truth, "full")
    for labels in scoring.divided(truth, private):
        evaluation = labels.evaluate(predictions, 1, None)
        own = scorer.Predictions.gathered(labels.truth.manifest, [predictions])
        assert evaluation.score == scorer.score(labels.truth, own).score
        hashes = set(re.findall(r"manifest:(\w+)", json.dumps(evaluation.result)))
        assert hashes == {truth.asked.digest[:12]}


def sample_of(manifest):
    return [scorer.Upload("sample.zip", io.BytesIO(scorer.sample_submission(manifest)))]
