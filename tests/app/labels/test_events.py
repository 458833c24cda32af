"""A track of events in the portal: its import checks, label fixes and exports."""

import numpy as np
import pytest

import scorer
from app.labels.same_items import overlap
from tests.app.importing.checks.sets import clip
from tests.harness.portal import text_of

IDS = [f"c{number:02d}" for number in range(40)]
UPLOAD = "/admin/c/fera2011/data/spot"


def drawn(seed, ids=IDS):
    """Gives one or two events to half of the videos."""
    rng, labels = np.random.default_rng(seed), {video: [] for video in ids}
    for video in rng.permutation(ids)[::2]:
        onsets = rng.integers((1, 200), (100, 300))[: rng.integers(1, 3)].tolist()
        labels[video] = [(onset, onset + 9, "negative") for onset in onsets]
    return labels


def table(labels, with_empty_rows=True):
    return "video,onset,offset,label\n" + "".join(
        f"{video},{','.join(map(str, event))}\n"
        for video, events in labels.items()
        for event in events or [("", "", "")] * with_empty_rows
    )


def write(folder, labels, files=None):
    rules = '[tracks.spot]\npreset = "megc-spotting"\n'
    texts = {"challenge.toml": rules, "spot/test/labels.csv": table(labels)} | (files or {})
    for name, content in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def test_a_label_fix_rescores_and_names_its_videos(empty_portal, tmp_path):
    labels = drawn(0)
    person = empty_portal.load(folder=write(tmp_path / "set", labels)).person("a")
    sent = table(labels, with_empty_rows=False).encode()
    assert person.scored(sent, "spot", name="p.csv")["result"]["score"] == 1
    organiser, count = empty_portal.organiser(), sum(map(len, labels.values()))
    video = next(video for video, events in labels.items() if not events)
    fixed = table(labels | {video: [(5, 9, "surprise")]})
    preview = organiser.post(UPLOAD, [("test", ("labels.csv", fixed))])
    assert video in text_of(preview)
    organiser.do(preview.url.path)
    expected = scorer.round_score(2 * count / (2 * count + 1))
    assert person.submissions("spot")[0]["result"]["score"] == expected


def test_a_file_that_may_have_lost_events_is_not_scored_unasked(empty_portal, tmp_path):
    person = empty_portal.load(folder=write(tmp_path / "set", drawn(0))).person("a")
    refused = person.submit(b"video,onset,offset\nc01,1,9\nc2,1,9\n", "spot", name="p.csv")
    assert refused.status_code >= 400
    assert "ignored" in refused.text
    assert person.submissions("spot") == []


def beside_media(signal):
    """Gives each of a few videos a file of signals."""
    labels = dict(list(drawn(0).items())[:6])
    files = {f"spot/test/{video}.avi": clip(number) for number, video in enumerate(labels)}
    return labels, files | {f"spot/test/features/{v}.csv": signal(labels[v]) for v in labels}


@pytest.mark.parametrize(
    ("labels", "files", "code"),
    [
        ({video: [] for video in IDS}, {}, "all_zero"),
        ({v: [(1, 9, "negative")] * (v < "c20") for v in IDS}, {}, "telling_name"),
        (
            drawn(0, IDS[:12]),
            {"extras/a.csv": table(drawn(0, IDS[:12]), False)},
            "labels_in_extra_file",
        ),
        (drawn(0), {"spot/train/labels.csv": table(drawn(0))}, "test_video_in_training"),
        (
            *beside_media(lambda own: "onset,offset\n" + "".join(f"{a},{b}\n" for a, b, _ in own)),
            "labels_in_companion_file",
        ),
    ],
)
def test_an_import_refuses_what_tells_of_the_events(empty_portal, tmp_path, labels, files, code):
    with pytest.raises(scorer.Refused) as raised:
        empty_portal.load(folder=write(tmp_path / "set", labels, files))
    assert [problem.code for problem in raised.value.problems] == [code]


@pytest.mark.parametrize("signal", ["start,end\n", "start,end\n1,300\n"])
def test_other_stretches_of_time_are_no_labels(empty_portal, tmp_path, signal):
    folder = write(tmp_path / "set", *beside_media(lambda _: signal))
    manifest = empty_portal.load(folder=folder).person("a").api("GET", "tracks/spot/manifest")
    assert len(manifest.json()["videos"]) == 6


def test_test_sets_share_items_if_they_share_events():
    ours, other = (scorer.load_truth("megc-strs", drawn(seed)) for seed in (0, 1))
    renamed = {
        f"x{99 - at}": [event[:2] for event in own] for at, own in enumerate(drawn(0).values())
    }
    plain = {"unit": "video", "values": "events", "metric": "spotting_f1"}
    assert overlap(ours, {}, scorer.load_truth(plain, renamed), {})
    assert not overlap(ours, {}, other, {})
