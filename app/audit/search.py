"""Searches and exports the audit log."""

from typing import Any

from sqlalchemy import Select, func, select
from sqlalchemy.orm import aliased

from app.core.actor import Actor
from app.core.formats import csv_table
from app.core.paging import Page, organised_by, page_of_query, search_clause
from app.core.site import Db
from app.models.accounts import User
from app.models.audit import AuditEvent
from app.models.challenges import Challenge


def _events(actor: Actor, search: str) -> Select[*tuple[Any, ...]]:
    by, about = aliased(User), aliased(User)
    searched = (
        AuditEvent.action,
        AuditEvent.detail,
        Challenge.slug,
        Challenge.name,
        by.email,
        about.email,
        by.name,
        about.name,
    )
    return (
        select(
            AuditEvent.at,
            func.coalesce(by.email, "command line").label("by"),
            AuditEvent.action,
            about.email.label("about"),
            Challenge.slug.label("challenge"),
            AuditEvent.detail,
            by.name.label("by_name"),
            about.name.label("about_name"),
        )
        .outerjoin(by, by.id == AuditEvent.actor_id)
        .outerjoin(about, about.id == AuditEvent.user_id)
        .outerjoin(Challenge, Challenge.id == AuditEvent.challenge_id)
        .where(organised_by(actor, AuditEvent.challenge_id), search_clause(search, *searched))
        .order_by(AuditEvent.id.desc())
    )


def search_audit(db: Db, actor: Actor, search: str, page: int) -> Page:
    return page_of_query(db, _events(actor, search), page)


def export_audit(db: Db, actor: Actor, search: str) -> bytes:
    rows = db.execute(_events(actor, search))
    return csv_table(list(rows.keys()), rows)
