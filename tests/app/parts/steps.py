"""A challenge on the 134 made-up clips, with a public and a private part."""

import csv

from sqlalchemy import select

import scorer
from app.challenges.lookup import get_challenge, get_phase
from app.core.actor import COMMAND_LINE
from app.models.datasets import PrivatePart
from app.organising.phase_settings import settings_of
from app.organising.phases import save_phase
from tests.harness.data import true_emotions, zipped
from tests.harness.portal import CLOSES, OPENS, RELEASE
from tests.support import CASES

ADMIN = "/admin/c/fera2011"
TRUTH = true_emotions()
PRIVATE, PUBLIC = list(TRUTH)[::2], list(TRUTH)[1::2]


def phase(slug="challenge", opens_at=OPENS, closes_at=CLOSES, **keys):
    """One phase of a challenge.toml. Its videos are released when it opens."""
    times = {"opens_at": opens_at, "test_release_at": opens_at, "closes_at": closes_at}
    keys = {"slug": slug, "name": slug.title(), "attempts": 50, "leaderboard": "public"} | keys
    lines = [f"{key} = {time.isoformat()}" for key, time in times.items() if time]
    lines += [f"{key} = {value!r}" for key, value in keys.items()]
    return "\n".join(["[[phases]]", *lines, ""])


def write_clips(folder, toml, labels=TRUTH, private=PRIVATE):
    """Without `private`, the subjects table has no column for the parts."""
    (folder / "emotion/test").mkdir(parents=True, exist_ok=True)
    for clip, word in labels.items():
        (folder / f"emotion/test/{clip}.txt").write_text(word)
    with (CASES / "emotion/subjects.csv").open() as file:
        header, *rows = csv.reader(file)
    if private:
        header.append("part")
        rows = [[*row, "private" if row[0] in private else "public"] for row in rows]
    (folder / "emotion/subjects.csv").write_text("\n".join(map(",".join, [header, *rows])))
    (folder / "challenge.toml").write_text(toml)
    return folder


def load(portal, toml=None, **options):
    portal.load(folder=write_clips(portal.folder / "clips", toml or phase(), **options))
    portal.now = max(portal.now, RELEASE)
    return portal


def edit_phase(portal, slug, **values):
    with portal.site.session() as db:
        challenge = get_challenge(db, COMMAND_LINE, "fera2011")
        settings = settings_of(get_phase(db, challenge, slug)).model_copy(update=values)
        save_phase(db, COMMAND_LINE, challenge, settings, slug)


def answers(public=0, private=0):
    """Labels with so many wrong in each of the given parts."""
    wrong = PUBLIC[:public] + PRIVATE[:private]
    return TRUTH | {clip: "joy" if TRUTH[clip] != "joy" else "fear" for clip in wrong}


def send(person, public, private, **options):
    return person.scored(zipped(answers(public, private)), **options)


def score_on(clips, labels, truth=TRUTH):
    """Scores some clips with the offline scorer, to four decimals."""
    own = scorer.make_truth("emotion", {clip: truth[clip] for clip in clips})
    return round(scorer.score(own, {clip: labels[clip] for clip in clips}).score, 4)


def act(person, verb, receipt, **options):
    return person.api("POST", f"tracks/emotion/submissions/{receipt['id']}/{verb}", **options)


def choices(person, **options):
    return [each["choice"] for each in person.submissions(**options)]


def shown_privately(person):
    return [each["attempt"] for each in person.submissions() if each["private_result"]]


def has_parts(person):
    """Tells for each phase whether it has a private part."""
    rounds = person.api("GET", "status").json()["tracks"]
    return {each["phase"]: each["has_private_part"] for each in rounds}


def stored_parts(portal):
    with portal.site.session() as db:
        return db.scalars(select(PrivatePart.videos).order_by(PrivatePart.id)).all()
