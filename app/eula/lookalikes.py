"""Finds a challenge's other accounts that may be the same person's, who would get more attempts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from anyascii import anyascii
from sqlalchemy import select

from app.core.site import Db
from app.models.accounts import User
from app.models.eula import Agreement


def lookalikes(
    db: Db, agreements: Sequence[Any], only_revoked: bool = False
) -> dict[int, list[Any]]:
    """Lists, by the id of each pending copy, other signers with the same name or mailbox."""
    pending = [each for each in agreements if each.state == "pending"]
    signed = (
        select(Agreement.id, Agreement.challenge_id, Agreement.user_id, Agreement.state)
        .add_columns(Agreement.name, User.email)
        .join(User, User.id == Agreement.user_id)
        .where(Agreement.challenge_id.in_({each.challenge_id for each in pending}))
        .where(User.deleted_at.is_(None))
    )
    if only_revoked:
        signed = signed.where(Agreement.state == "revoked")
    # Each account is there once, with its latest copy.
    signers: dict[tuple[int, str], dict[int, Any]] = defaultdict(dict)
    for row in db.execute(signed.order_by(Agreement.id)):
        for key in _keys(row):
            signers[key][row.user_id] = row
    found = {}
    for each in pending:
        alike = {id_: row for key in _keys(each) for id_, row in signers[key].items()}
        found[each.id] = [row for user_id, row in alike.items() if user_id != each.user_id]
    return found


def _keys(copy: Any) -> list[tuple[int, str]]:
    """Gives the name without accents or word order, and the address without dots or a +tag."""
    name = " ".join(sorted(re.findall(r"\w+", anyascii(copy.name).lower())))
    mailbox, _, host = copy.email.partition("@")
    address = f"{mailbox.partition('+')[0].replace('.', '')}@{host}"
    return [(copy.challenge_id, name), (copy.challenge_id, address)]
