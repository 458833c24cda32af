"""The people who have handed in a challenge's EULA, as its organisers see them."""

from typing import Any

from sqlalchemy import Select, select

from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.paging import Page, page_of_query, search_clause
from app.core.site import Db
from app.eula.gate import latest_state_of_user
from app.models.accounts import User
from app.models.challenges import Challenge


def list_participants(db: Db, actor: Actor, challenge: Challenge, search: str, page: int) -> Page:
    found = search_clause(search, User.name, User.email, User.institution, User.country)
    return page_of_query(db, _participants(actor, challenge).where(found), page)


def describe_participant(db: Db, actor: Actor, challenge: Challenge, user_id: int) -> Any:
    query = _participants(actor, challenge).where(User.id == db.find(User, user_id).id)
    if not (participant := db.execute(query).first()):
        raise NotFound("Nobody with this account takes part in this challenge.")
    return participant


def _participants(actor: Actor, challenge: Challenge) -> Select[*tuple[Any, ...]]:
    actor.require_organiser(challenge.id)
    state = latest_state_of_user(challenge)
    return (
        select(User.id, User.name, User.email, User.institution, User.country, state.label("eula"))
        .where(state.is_not(None), User.deleted_at.is_(None))
        .order_by(User.id.desc())
    )
