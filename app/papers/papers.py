"""Receives, lists and hands out papers."""

from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any

from sqlalchemy import Select, select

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
from app.papers.ownership import counts_for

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
    """Stores the paper of the caller or their team, in place of the earlier one.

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
        paper = db.scalar(select(Paper).where(counts_for(actor.user_id, challenge.id)))
        if not paper:
            team_id = _team_id(db, actor, challenge.id)
            paper = Paper(challenge_id=challenge.id, team_id=team_id)
        old_file, paper.file_id = paper.file_id, db.insert(file).id
        paper.user_id, paper.title, paper.received_at = actor.user_id, title, db.now
        db.add(paper)
        erase(db, old_file)
        record(db, actor, "paper.uploaded", f"SHA-256 {file.sha256}", challenge_id=challenge.id)


def own_paper(db: Db, actor: Actor, challenge: Challenge) -> PaperReceipt | None:
    row = db.execute(_PAPERS.where(counts_for(actor.user_id, challenge.id))).first()
    return PaperReceipt(*row) if row else None


def all_papers(challenge: Challenge) -> Select[*tuple[Any, ...]]:
    """Selects a challenge's papers. One that `is_superseded` is from before joining a team."""
    return (
        _PAPERS.add_columns(Paper.user_id, User.name, User.institution, StoredFile.key)
        .add_columns(Team.name.label("team"))
        .add_columns((Paper.team_id.is_(None) & Membership.id.is_not(None)).label("is_superseded"))
        .join(User, User.id == Paper.user_id)
        .outerjoin(Team, Team.id == Paper.team_id)
        .outerjoin(
            Membership, (Membership.user_id == User.id) & (Membership.challenge_id == challenge.id)
        )
        .where(Paper.challenge_id == challenge.id)
        .order_by(Paper.id)
    )


def list_papers(db: Db, actor: Actor, challenge: Challenge, page: int) -> Page:
    actor.require_organiser(challenge.id)
    return page_of_query(db, all_papers(challenge), page)


def paper_file(db: Db, actor: Actor, paper_id: int) -> Download:
    paper = db.find(Paper, paper_id)
    if paper.team_id:
        is_own = paper.team_id == _team_id(db, actor, paper.challenge_id)
    else:
        is_own = paper.user_id == actor.user_id
    if not is_own and not actor.organises(paper.challenge_id):
        raise NotFound
    return Download(db.find(StoredFile, paper.file_id), f"paper-{paper.id}.pdf")


def _team_id(db: Db, actor: Actor, challenge_id: int) -> int | None:
    own = select(Membership.team_id).filter_by(user_id=actor.user_id, challenge_id=challenge_id)
    return db.scalar(own)
