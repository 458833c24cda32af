"""A track of events, from an empty portal to a final ranking."""

import io

import pandas as pd

from tests.browser import steps
from tests.browser.test_other_challenges import (
    create,
    finalise,
    open_to_entrants,
    shows_ranking,
    upload,
)
from tests.scorer.task_cases import MICRO, Cases, spot_then_recognise

TITLE = "MEGC spot-then-recognise"


def test_spot_then_recognise(stage, tmp_path):
    score = Cases(seed=0).write(tmp_path / "cases", "megc-strs")
    case, test = tmp_path / "cases/megc-strs", tmp_path / "set/megc-strs/test"
    test.mkdir(parents=True)
    (test / "truth.csv").write_bytes((case / "truth.csv").read_bytes())
    organiser = create(stage, [TITLE])
    upload(organiser, tmp_path / "set")
    entrant, _ = open_to_entrants(stage, organiser)
    entrant.open("/c/now/format")
    entrant.sees("intersection over union is 0.5 or more", "video,onset,offset,label")

    predictions = (case / "predictions.csv").read_bytes()
    steps.check(entrant, TITLE, predictions.replace(b"s01,", b"s1x,"))
    entrant.sees("These were ignored", "s1x/clip2", "79 events in 28 of them")
    steps.submit(entrant, TITLE, predictions)
    # Leaving people out gains nothing.
    fewer = pd.read_csv(io.BytesIO(predictions)).query("subject < 's03'")
    rival = stage.portal.person("rival")
    rival.scored(fewer.to_csv(index=False).encode(), "megc-strs", slug="now", name="p.csv")
    finalise(stage, organiser)
    truth = pd.read_csv(case / "truth.csv").dropna()
    scores = {"entrant": score, "rival": spot_then_recognise(truth, fewer, MICRO)[1]}
    shows_ranking(entrant, "megc-strs", scores)
    organiser.open("/submissions/1")
    organiser.sees("Spotting F1")
