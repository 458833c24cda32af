"""Fills an installation with made-up data that touches every table."""

from datetime import timedelta

from sqlalchemy import select

from app.operations.tables import METADATA
from tests.app.web.busy_portal import clips_and_sheet
from tests.harness.data import PDF, case, emotions
from tests.harness.portal import PASSWORD

CHALLENGE = """
name = "Made-up challenge"
eula = "Made-up terms."

[[phases]]
slug = "open"
name = "Open"
opens_at = 2020-01-01
test_release_at = 2020-01-01
"""
_ADMIN = "/admin/c/fera2011"


def populate(portal):
    portal.load(CHALLENGE)
    organiser, first = portal.organiser(), portal.person("first", name="第一, Équipe")
    second, applicant = portal.person("second"), portal.person("applicant", approved=False)
    applicant.do("/c/fera2011/eula", {"file": ("signed.pdf", PDF)}, version=1)
    first.scored(case("au", "with-confidences.zip"), "au")
    first.scored(case("emotion"))
    first.api("GET", "tracks/emotion/downloads/train")
    second.do("/c/fera2011/team", name="Made-up team")
    second.do("/c/fera2011/team/invitations", email="invited@example.org")
    second.scored(emotions(20), data={"method": "Made-up method"})
    second.do("/c/fera2011/tracks/emotion/submit", {"file": ("draft.zip", emotions(10))})
    second.do("/c/fera2011/paper", {"file": ("paper.pdf", PDF)}, title="Made-up paper")
    organiser.do(
        f"/admin/c/fera2011/participants/{first.id}/grant", round="au/open", reason="Made up"
    )
    organiser.do(f"{_ADMIN}/announcements", title="Made-up news", body="Nothing happened.")
    organiser.do(f"{_ADMIN}/tracks/emotion/quoted", name="Made-up baseline", score=0.25)
    first.api("POST", "tracks/au/give-up")
    portal.person("gone").do("/account/delete", password=PASSWORD)
    chair = portal.organiser_of("fera2011", "chair")
    chair.do(f"{_ADMIN}/agreements/paper", email="posted@example.org")
    organiser.do(f"{_ADMIN}/extras/files", {"file": ("kit.py", b"print()")})
    _finish_another_challenge(portal, organiser, first)
    portal.guest().do("/login", email=first.email, password=PASSWORD)
    return portal


def _finish_another_challenge(portal, organiser, entrant):
    base, now = "/admin/c/lab", portal.now
    organiser.do("/admin/new", name="Made-up lab", slug="lab")
    organiser.do(f"{base}/prepare", clips_and_sheet())
    organiser.do(
        f"{base}/phases/new", slug="open", name="Open", opens_at="2020-01-01T00:00", attempts=3
    )
    organiser.do(f"{base}/published?published=true")
    organiser.do(f"{base}/agreements/paper", email=entrant.email)
    entrant.do("/account/profile", name="第一, Équipe", institution="Made-up lab", country="None")
    entrant.scored(entrant.api("GET", "tracks/mood/sample", "lab").content, "mood", slug="lab")
    portal.now = portal.site.clock() + timedelta(seconds=2)
    for step in ("close", "finalise"):
        organiser.do(f"{base}/phases/open/{step}")
    portal.now = now


def rows_of(portal):
    """By table."""
    with portal.site.engine.connect() as connection:
        return {
            table.name: connection.execute(select(table).order_by(table.c.id)).all()
            for table in METADATA.sorted_tables
        }


def boards_of(portal):
    return {
        track: portal.guest().board(track, params={"classes": True}) for track in ("au", "emotion")
    }
