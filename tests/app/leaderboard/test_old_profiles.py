"""The profiles that version 1.0 stored are renewed once, outside final phases."""

import threading

import numpy as np
import pytest
from sqlalchemy import select

import scorer
from app.label_fixes.old_profiles import renew_old_profiles
from app.leaderboard import ranking
from app.models.labels import Evaluation
from tests.app.labels.steps import change_evaluations
from tests.harness.data import case, zipped
from tests.harness.portal import CLOSES
from tests.support import CASES


def stored(portal):
    columns = select(Evaluation.id, Evaluation.score, Evaluation.profile)
    with portal.site.session() as db:
        return db.execute(columns.order_by(Evaluation.submission_id)).all()


def renew(portal):
    renew_old_profiles(portal.site, threading.Event())


@pytest.fixture
def fresh(contest):
    """Gives two entries as they are stored today, and leaves them as version 1.0 had them."""
    truth = scorer.load_truth("au", CASES / "au" / "truth.zip")
    perfect = zipped({video: truth.labels(video) for video in truth.manifest.videos})
    contest.person("a").scored(perfect, "au")
    contest.person("b").scored(case("au"), "au")
    today = stored(contest)

    def as_in_version_1(evaluation):
        new_keys = ("metric", "class_heading", "details")
        evaluation.result = {k: v for k, v in evaluation.result.items() if k not in new_keys}
        # Made-up shares, so far apart that the test can tell nothing.
        shares = np.resize([evaluation.id, -evaluation.id], len(evaluation.per_video))
        evaluation.profile = shares.astype("<f4").tobytes()

    change_evaluations(contest, as_in_version_1)
    return today


def test_they_are_renewed_once_and_a_cached_board_notices(contest, fresh, monkeypatch):
    organiser, tested = contest.organiser(), []
    before = organiser.board("au")["entries"]
    renew(contest)
    renewed = stored(contest)
    assert [row[1:] for row in renewed] == [row[1:] for row in fresh]
    distances_from = scorer.distances_from
    monkeypatch.setattr(
        scorer, "distances_from", lambda *both: tested.append(both[1]) or distances_from(*both)
    )
    after = organiser.board("au")["entries"]
    assert [set(profiles) for profiles in tested] == [{row.profile for row in fresh}]
    for entry in before + after:
        del entry["tied_with_leader"]
    assert after == before
    renew(contest)
    assert stored(contest) == renewed


def test_a_final_ranking_keeps_its_own(contest, fresh):
    contest.now = CLOSES
    contest.organiser().do("/admin/c/fera2011/phases/challenge/finalise")
    before = stored(contest)
    renew(contest)
    assert stored(contest) == before != fresh


def test_a_board_that_is_being_built_meanwhile_starts_again(contest, fresh, monkeypatch):
    read_rows = ranking._rows_in_time_order

    def read_then_renew(*arguments):
        rows = read_rows(*arguments)
        renew(contest)
        return rows

    monkeypatch.setattr(ranking, "_rows_in_time_order", read_then_renew)
    assert contest.organiser().ranking("au") == [(1, "a"), (2, "b")]
