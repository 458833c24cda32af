"""What tests of teams and attempts do again and again."""

from app.challenges.lookup import get_challenge, get_phase
from app.core.actor import COMMAND_LINE


def invite(member, newcomer, **fields):
    sent = member.api("POST", "team/invitations", json={"email": newcomer.email, **fields})
    return sent.json()["sent"][-1]["id"]


def join(member, newcomer, **fields):
    return newcomer.api("POST", f"team/invitations/{invite(member, newcomer, **fields)}/accept")


def form_team(founder, *others, name="Team"):
    assert founder.api("POST", "team", json={"name": name}).status_code == 200
    for other in others:
        assert join(founder, other).status_code == 200


def set_phase(portal, slug, **values):
    with portal.site.session() as db, db.writing():
        phase = get_phase(db, get_challenge(db, COMMAND_LINE, "fera2011"), slug)
        for name, value in values.items():
            setattr(phase, name, value)
