"""Pages and announcements."""

from collections.abc import Iterable, Sequence
from typing import Literal

from sqlalchemy import select

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.core.text import Input, Line, Markdown
from app.mail.outbox import queue
from app.models.challenges import Challenge, Post


class PostText(Input, frozen=True):
    title: Line
    body: Markdown


def posts_of(db: Db, challenge: Challenge, kind: Literal["page", "announcement"]) -> Sequence[Post]:
    query = select(Post).where(Post.challenge_id == challenge.id, Post.kind == kind)
    return db.scalars(query.order_by(Post.id if kind == "page" else Post.id.desc())).all()


def get_post(db: Db, challenge: Challenge, post_id: int) -> Post:
    post = db.find(Post, post_id)
    if post.challenge_id != challenge.id:
        raise NotFound
    return post


def add_post(
    db: Db,
    actor: Actor,
    challenge: Challenge,
    kind: Literal["page", "announcement"],
    text: PostText,
    mail_to: Iterable[str] = (),
) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        db.add(Post(challenge_id=challenge.id, kind=kind, posted_at=db.now, **text.model_dump()))
        for address in mail_to:
            queue(db, address, f"{challenge.name}: {text.title}", text.body, f"/c/{challenge.slug}")
        record(db, actor, f"{kind}.added", text.title, challenge_id=challenge.id)


def edit_post(db: Db, actor: Actor, challenge: Challenge, post_id: int, text: PostText) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        post = get_post(db, challenge, post_id)
        post.title, post.body = text.title, text.body
        record(db, actor, f"{post.kind}.changed", text.title, challenge_id=challenge.id)


def delete_post(db: Db, actor: Actor, challenge: Challenge, post_id: int) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        post = get_post(db, challenge, post_id)
        db.delete(post)
        record(db, actor, f"{post.kind}.deleted", post.title, challenge_id=challenge.id)
