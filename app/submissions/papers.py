"""The fifth stage: a paper that describes the approach."""

from dataclasses import dataclass
from datetime import datetime
from typing import IO

from sqlalchemy import ColumnElement, select

from app.accounts.models import User
from app.audit.log import record
from app.challenges.models import Challenge
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.files import PDF, Download, StoredFile, erase, media_type_of, storing
from app.core.paging import Page, page_of_query
from app.core.site import Db
from app.core.throttle import Throttle
from app.eula.gate import require_approval
from app.submissions.attempts import team_and_members
from app.submissions.models import Membership, Paper, Team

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
    """Replaces the caller's earlier one, or their team's."""
    media_type = media_type_of(content, PDF.items(), "a PDF")
    _UPLOADS.count(db, actor.user_id)
    with storing(db, content, media_type) as file, db.writing():
        require_approval(db, actor, challenge)
        for earlier in db.scalars(select(Paper).where(_is_own(db, actor, challenge.id))).all():
            db.delete(earlier)
            erase(db, earlier.file_id)
        whose = {"user_id": actor.user_id, "challenge_id": challenge.id}
        db.add(Paper(title=title, file_id=db.insert(file).id, received_at=db.now, **whose))
        record(db, actor, "paper.uploaded", f"SHA-256 {file.sha256}", challenge_id=challenge.id)


def own_paper(db: Db, actor: Actor, challenge: Challenge) -> PaperReceipt | None:
    own = _PAPERS.where(_is_own(db, actor, challenge.id))
    row = db.execute(own.order_by(Paper.received_at.desc())).first()
    return PaperReceipt(*row) if row else None


def list_papers(db: Db, actor: Actor, challenge: Challenge, page: int) -> Page:
    actor.require_organiser()
    team = select(Team.name).join(Membership).where(Team.challenge_id == challenge.id)
    team_name = team.where(Membership.user_id == Paper.user_id).scalar_subquery().label("team")
    papers = _PAPERS.add_columns(Paper.user_id, User.name, User.institution, team_name)
    query = papers.join(User, User.id == Paper.user_id).where(Paper.challenge_id == challenge.id)
    return page_of_query(db, query.order_by(Paper.id), page)


def paper_file(db: Db, actor: Actor, paper_id: int) -> Download:
    paper = db.find(Paper, paper_id)
    _, members = team_and_members(db, actor.user_id, paper.challenge_id)
    if not actor.is_organiser and paper.user_id not in members:
        raise NotFound
    return Download(db.find(StoredFile, paper.file_id), f"paper-{paper.id}.pdf")


def _is_own(db: Db, actor: Actor, challenge_id: int) -> ColumnElement[bool]:
    _, members = team_and_members(db, actor.user_id, challenge_id)
    return Paper.user_id.in_(members) & (Paper.challenge_id == challenge_id)
