"""The same rows, clean and with each kind of fault, get one answer in every form and preset."""

import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import scorer
from tests.scorer.builders import upload, zipped
from tests.scorer.made_up import each_subtask, long_frame, values

RULES = {name: rules for name, rules in scorer.presets().items() if not rules.has_events} | {
    "from 1": scorer.rules_from_dict({"preset": "abaw-expr", "numbered_from": 1}),
    "numerals": scorer.rules_from_dict({"preset": "emotiw", "classes": [5, 3, 1]}),
    "parts of a clip": scorer.rules_from_dict(
        {
            "unit": "video",
            "parts": [{"name": n, "preset": n} for n in ("emotiw", "abaw-va", "disfa")],
        }
    ),
    "au with missing": scorer.rules_from_dict({"preset": "au", "missing": -1}),
}
FRAMES = {"46": 5, "461": 7, "clip_1": 6}


def names_of(table):
    return [name for name in table if name not in ("video", "frame")]


def by_video(table):
    return {video: own.drop(columns="video") for video, own in table.groupby("video", sort=False)}


def keyed(table):
    keys = table.video + table.frame.map("/{:05}.jpg".format)
    return table[names_of(table)].set_axis(keys).rename_axis("image_location")


def per_target(table):
    return {
        f"{video}/{video}_{name}.txt": own[["frame", name]].to_csv(index=False, header=False)
        for video, own in by_video(table).items()
        for name in names_of(table)
    }


def npz(arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return upload(file.getvalue(), "all.npz")


def as_json(content):
    return upload(json.dumps(content), "all.json")


def arrays(table):
    return {video: own[names_of(table)].to_numpy() for video, own in by_video(table).items()}


def text(table, **options):
    return table.to_csv(na_rep="nan", **options)


# In these, a row says which frame it is.
NUMBERED = {
    "one table": lambda t: upload(text(t, index=False), "all.csv"),
    "one table from Excel": lambda t: upload(text(t, sep=";", decimal=",").encode("utf-16")),
    "a file per video": lambda t: zipped(
        {f"{video}.csv": text(own, index=False) for video, own in by_video(t).items()}
    ),
    "records in JSON": lambda t: as_json(t.to_dict("records")),
    "one data frame": lambda t: t,
    "an indexed data frame": lambda t: t.set_index([key for key in ("video", "frame") if key in t]),
    "a Polars frame": lambda t: pl.DataFrame(t.to_dict("list"), strict=False),
    "a data frame per video": by_video,
    "batches": lambda t: [
        (
            *(part[key].to_numpy() for key in ("video", "frame") if key in t),
            part[names_of(t)].to_numpy(),
        )
        for part in (t[:1], t[1:])
    ],
}
BY_FRAME_ONLY = {
    "keys": lambda t: upload(text(keyed(t)), "all.txt"),
    "keys in a data frame": keyed,
}
# In these, only its place does.
IN_ORDER = {
    "plain files": lambda t: zipped(
        {f"{v}.txt": text(own[names_of(t)], index=False) for v, own in by_video(t).items()}
    ),
    "arrays": arrays,
    "lists": lambda t: {video: array.tolist() for video, array in arrays(t).items()},
    "npz": lambda t: npz(arrays(t)),
    "lists in JSON": lambda t: as_json({video: a.tolist() for video, a in arrays(t).items()}),
    "ids and one array": lambda t: (t.video.tolist(), t[names_of(t)].to_numpy()),
}


def with_value(table, value):
    name = names_of(table)[0]
    return table.assign(**{name: table[name].astype(float).mask(table.index == 1, value)})


def further(table):
    return pd.concat([table, table[:1].assign(video="other")], ignore_index=True)


SAME = None
# What each change must give, where frames are numbered and where they are not.
CHANGES = {
    "clean": (lambda t: t, SAME, SAME),
    "a further video": (further, SAME, SAME),
    "videos in another order": (
        lambda t: t.sort_values("video", ascending=False, kind="stable"),
        SAME,
        SAME,
    ),
    "a video lost": (lambda t: t[t.video != "461"], "missing_video", "missing_video"),
    "NaN": (lambda t: with_value(t, np.nan), "nan", "nan"),
    "a value far out": (lambda t: with_value(t, 77), "value", "value"),
}
FRAME_CHANGES = {
    "shuffled": (lambda t: t.sample(frac=1, random_state=0), SAME, ...),
    "a further frame": (lambda t: pd.concat([t, t[-1:].assign(frame=99)]), SAME, "wrong_rows"),
    "counted from one less": (lambda t: t.assign(frame=t.frame - 1), "frames", ...),
    "counted from 3 more": (lambda t: t.assign(frame=t.frame + 3), "missing_frames", ...),
    "a frame lost": (lambda t: t.drop(index=1), "missing_frames", "wrong_rows"),
    "a frame twice": (lambda t: pd.concat([t, t[-1:]]), "duplicate_row", "wrong_rows"),
    "one lost and one twice": (
        lambda t: pd.concat([t.drop(index=1), t[4:5]]),
        "duplicate_row missing_frames",
        ...,
    ),
}


def value_code(rules):
    rules = each_subtask(rules)[0]
    if rules.values == "class":
        return "unknown_emotion" if rules.track == "emotion" else "unknown_class"
    return "intensity" if rules.values == "binary" else "out_of_range"


def answer(manifest, given):
    try:
        return scorer.read_predictions(manifest, given).digest
    except scorer.Refused as refusal:
        return " ".join(sorted({problem.code for problem in refusal.problems}))


def made_up(rules):
    """Gives a manifest, a data frame of predictions for it, and their digest."""
    rng = np.random.default_rng(0)
    frames = FRAMES if rules.unit == "frame" else dict.fromkeys(FRAMES, 1)
    tables = {video: values(rules, rng, count, is_truth=False) for video, count in frames.items()}
    table = long_frame(rules, tables)
    manifest = (
        scorer.Manifest(rules, tuple(frames))
        if rules.unit == "video"
        else (
            scorer.Manifest.numbered(
                rules, tuple(frames), tuple(frames.values()), table.frame.to_numpy()
            )
        )
    )
    digest = scorer.Predictions(manifest, np.vstack(list(tables.values())).T).digest
    if rules.values == "class":
        table["label"] = np.array(list(rules.class_numbers))[table.label]
    return manifest, table, digest


@pytest.mark.parametrize("name", RULES)
def test_predictions(name):
    rules = RULES[name]
    manifest, table, digest = made_up(rules)
    numbered, changes = dict(NUMBERED), dict(CHANGES)
    if rules.unit == "frame":
        numbered |= BY_FRAME_ONLY
        changes |= FRAME_CHANGES
    if rules.unit == "frame" and rules.targets and not rules.frame_seconds:
        numbered["a file per target"] = lambda t: zipped(per_target(t.astype(object).fillna("nan")))
    if rules.frame_seconds:  # its frames start at 0
        del changes["counted from one less"]
    codes = {SAME: digest, "value": value_code(rules), "frames": "missing_frames"}
    if rules.ranked_by.needs_confidences:  # any number will do
        del changes["a value far out"]
        codes["nan"] = "bad_confidence"
    for change, (spoil, by_number, by_order) in changes.items():
        spoiled = spoil(table)
        for forms, expected in (numbered, by_number), (IN_ORDER, by_order):
            if expected is not ...:
                answers = {form: answer(manifest, write(spoiled)) for form, write in forms.items()}
                assert answers == dict.fromkeys(forms, codes.get(expected, expected)), change


@pytest.mark.parametrize("name", RULES)
def test_labels(name):
    rules = RULES[name]
    manifest, table, _ = made_up(rules)
    forms = NUMBERED | IN_ORDER | (BY_FRAME_ONLY if rules.unit == "frame" else {})
    if rules.columns:
        table = table.reindex(
            columns=["video", "frame", *(f"AU{n}" for n in range(1, 51))], fill_value=0
        )
    truths = {form: scorer.load_truth(rules, write(table)) for form, write in forms.items()}
    assert truths["one table"].manifest == manifest
    stored = {form: truth.to_bytes() for form, truth in truths.items()}
    assert stored == dict.fromkeys(forms, stored["one table"])
    for form, write in forms.items():
        with pytest.raises(scorer.Refused) as refusal:
            scorer.load_truth(rules, write(with_value(table, np.nan)))
        assert [problem.code for problem in refusal.value.problems] == ["nan"], form


EVENTS = pd.DataFrame(
    [("46", 3, 9, 2), ("46", 200, 300, 0), ("46", 5, 9, 0), ("461", 70_000, 70_020, 1)],
    columns=["video", "onset", "offset", "label"],
)
NO_EVENTS = pd.DataFrame({"video": ["clip_1"]})
# What each change must give in predictions, and in labels.
EVENT_CHANGES = {
    "clean": (lambda t: t, SAME, SAME),
    "shuffled": (lambda t: t.sample(frac=1, random_state=1), SAME, SAME),
    "the video without events first": (lambda t: t[::-1], SAME, SAME),
    "that video left out": (lambda t: t.dropna(), SAME, ...),
    "a further video": (further, SAME, ...),
    "only other videos": (lambda t: t.assign(video=t.video + "x"), "missing_video", ...),
    "one end lost": (lambda t: with_value(t, np.nan), "bad_frame", "bad_frame"),
    "seconds": (lambda t: with_value(t, 1.5), "bad_frame", "bad_frame"),
    "a negative frame": (lambda t: with_value(t, -1), "bad_frame", "bad_frame"),
    "backwards": (lambda t: with_value(t, 301), "bad_event", "bad_event"),
    "no such class": (lambda t: t.replace({"label": {1: 7}}), "unknown_class", "unknown_class"),
    "an event twice": (lambda t: pd.concat([t, t[:1]]), ..., "duplicate_row"),
    "events and none": (lambda t: t.replace("clip_1", "46"), SAME, "duplicate_row"),
}
EVENT_FORMS = {
    "no header": lambda t: upload(t.to_csv(index=False, header=False), "all.csv"),
    "empty cells": lambda t: upload(t.to_csv(index=False), "all.csv"),
    "files without rows": lambda t: zipped(
        {f"{v}.csv": own.dropna(how="all").to_csv(index=False) for v, own in by_video(t).items()}
    ),
    "empty arrays": lambda t: npz({v: a[~np.isnan(a).all(axis=1)] for v, a in arrays(t).items()}),
}


@pytest.mark.parametrize("change", EVENT_CHANGES)
def test_events(change):
    rules, table = scorer.preset("megc-strs"), pd.concat([EVENTS, NO_EVENTS], ignore_index=True)
    truth = scorer.load_truth(rules, table)
    assert [len(truth.labels(video)) for video in truth.manifest.videos] == [3, 1, 0]
    digest = scorer.Predictions(truth.manifest, truth.values).digest

    def as_labels(given):
        try:
            return scorer.load_truth(rules, given).to_bytes() == truth.to_bytes() and digest
        except scorer.Refused as refusal:
            return " ".join(sorted({problem.code for problem in refusal.problems}))

    spoil, *expected = EVENT_CHANGES[change]
    forms = NUMBERED | IN_ORDER | EVENT_FORMS
    readers = [lambda given: answer(truth.manifest, given), as_labels]
    if change == "events and none":  # such a form cannot say both
        del forms["files without rows"], forms["empty arrays"]
    for read, wanted in zip(readers, expected, strict=True):
        if wanted is not ...:
            answers = {form: read(write(spoil(table))) for form, write in forms.items()}
            assert answers == dict.fromkeys(forms, wanted or digest)
