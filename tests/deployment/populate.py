"""Fills an installation with made-up data that touches every table."""

from sqlalchemy import select

from app.operations.tables import METADATA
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
    portal.guest().do("/login", email=first.email, password=PASSWORD)
    return portal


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
