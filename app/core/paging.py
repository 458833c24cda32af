"""Long lists, a page at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, func, or_, select, true

from app.core.actor import Actor
from app.core.site import Db

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page:
    items: Sequence[Any]
    number: int
    pages: int
    total: int


def _place(number: int, total: int, size: int) -> tuple[int, int]:
    pages = max(1, math.ceil(total / size))
    return min(max(number, 1), pages), pages


def page_of_query(db: Db, query: Select[*tuple[Any, ...]], number: int) -> Page:
    total = db.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
    number, pages = _place(number, total, PAGE_SIZE)
    rows = db.execute(query.limit(PAGE_SIZE).offset((number - 1) * PAGE_SIZE)).all()
    return Page(rows, number, pages, total)


def page_of_list(items: Sequence[Any], number: int, size: int = PAGE_SIZE) -> Page:
    number, pages = _place(number, len(items), size)
    return Page(items[(number - 1) * size : number * size], number, pages, len(items))


def search_clause(search: str, *columns: SQLColumnExpression[Any]) -> ColumnElement[bool]:
    if not search.strip():
        return true()
    return or_(*(column.icontains(search.strip(), autoescape=True) for column in columns))


def organised_by(actor: Actor, challenge_id: SQLColumnExpression[Any]) -> ColumnElement[bool]:
    """Returns a condition that limits a list to the challenges that the actor runs."""
    return true() if actor.is_admin else challenge_id.in_(actor.organised)
