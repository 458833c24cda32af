"""Files in the store that this database knows nothing of.

They may be leftovers, but also another installation's, or newer than a restored backup. So
only a person decides to delete them.
"""

import re

from sqlalchemy import select

from app.core import loose_files
from app.core.actor import Actor
from app.core.files import StoredFile
from app.core.loose_files import LooseFile
from app.core.site import Db
from app.operations.copying import require_data

_OUR_KEYS = re.compile(r"[0-9a-f]{32}")


def find_strays(db: Db) -> list[str]:
    # In this order, an upload that is under way shows up in one table or the other.
    keys = {key for key in db.site.store.keys() if _OUR_KEYS.fullmatch(key)}  # noqa: SIM118
    for known in (LooseFile.key, StoredFile.key, LooseFile.key):
        keys.difference_update(db.scalars(select(known)))
    return sorted(keys)


def sweep_store(db: Db, actor: Actor) -> int:
    """Tries failed deletes again, then deletes the strays and returns how many there were."""
    actor.require_admin()
    require_data(db.site)
    loose_files.sweep(db)
    if strays := find_strays(db):
        actor.require_confirmed(
            f"No record here points to {len(strays)} of the stored files. They will be deleted "
            "for good. Do not go on if another installation uses this store, or if this database "
            "is an old copy."
        )
    for key in strays:
        db.site.store.delete(key)
    return len(strays)
