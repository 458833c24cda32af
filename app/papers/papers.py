"""Receives, lists and hands out papers."""

from dataclasses import dataclass
from datetime import datetime
from typing import IO

from sqlalchemy import select

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Invalid, NotFound
from app.core.files import PDF, Download, StoredFile, erase, media_type_of, storing
from app.core.paging import Page, page_of_query
from app.core.site import Db
from app.core.throttle import Throttle
from app.eula.gate import require_approval
from app.models.accounts import User
from app.models.challenges import Challenge
from app.models.papers import Paper
from app.models.teams import Membership, Team
from app.submissions.ledger import entrant_of

_UPLOADS = Throttle("papers", limit=20, minutes=60)
_PAPERS = select(Paper.id, Paper.title, Paper.received_at, StoredFile.sha256).join(StoredFile)


@dataclass(frozen=True)
class PaperReceipt:
    id: int
    title: str
    received_at: datetime
    sha256: str


def upload_paper(
    db: Db, actor: Actor, challenge: Challenge, title: str, content: IO[bytes]
) -> None:
    """Stores the caller's paper in place of their earlier one. A team's paper is its newest.

    Without a title, it keeps that of the present paper.
    """
    if not title:
        if not (present := own_paper(db, actor, challenge)):
            raise Invalid("Fill this in.", "title")
        title = present.title
    media_type = media_type_of(content, PDF.items(), "a PDF")
    _UPLOADS.count(db, actor.user_id)
    with storing(db, content, media_type) as file, db.writing():
        require_approval(db, actor, challenge)
        whose = {"user_id": actor.user_id, "challenge_id": challenge.id}
        paper = db.scalar(select(Paper).filter_by(**whose)) or Paper(**whose)
        old_file, paper.file_id = paper.file_id, db.insert(file).id
        paper.title, paper.received_at = title, db.now
        db.add(paper)
        erase(db, old_file)
        record(db, actor, "paper.uploaded", f"SHA-256 {file.sha256}", challenge_id=challenge.id)


def own_paper(db: Db, actor: Actor, challenge: Challenge) -> PaperReceipt | None:
    members = entrant_of(db, actor.user_id, challenge.id).members
    own = _PAPERS.where(Paper.user_id.in_(members), Paper.challenge_id == challenge.id)
    row = db.execute(own.order_by(Paper.received_at.desc(), Paper.id.desc())).first()
    return PaperReceipt(*row) if row else None


def list_papers(db: Db, actor: Actor, challenge: Challenge, page: int) -> Page:
    actor.require_organiser(challenge.id)
    team = select(Team.name).join(Membership).where(Team.challenge_id == challenge.id)
    team_name = team.where(Membership.user_id == Paper.user_id).scalar_subquery().label("team")
    papers = _PAPERS.add_columns(Paper.user_id, User.name, User.institution, team_name)
    query = papers.join(User, User.id == Paper.user_id).where(Paper.challenge_id == challenge.id)
    return page_of_query(db, query.order_by(Paper.id), page)


def paper_file(db: Db, actor: Actor, paper_id: int) -> Download:
    paper = db.find(Paper, paper_id)
    members = entrant_of(db, actor.user_id, paper.challenge_id).members
    if not actor.organises(paper.challenge_id) and paper.user_id not in members:
        raise NotFound
    return Download(db.find(StoredFile, paper.file_id), f"paper-{paper.id}.pdf")
