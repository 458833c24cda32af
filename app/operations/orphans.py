"""Files in the store that this database knows nothing of.

They may be leftovers, but also another installation's, or newer than a restored backup. So
only a person decides to remove them, and a copy is kept.
"""

import re
import secrets
import zipfile
from pathlib import Path

from sqlalchemy import select

from app.core import pending_files
from app.core.actor import Actor
from app.core.files import StoredFile
from app.core.pending_files import PendingFile
from app.core.site import Db
from app.operations.backup import add_file
from app.operations.copying import require_data
from app.operations.unfinished import appearing_whole

_OUR_KEYS = re.compile(r"[0-9a-f]{32}")


def find_orphans(db: Db) -> list[str]:
    # In this order, an upload that is under way shows up in one table or the other.
    keys = {key for key in db.site.store.keys() if _OUR_KEYS.fullmatch(key)}  # noqa: SIM118
    for known in (PendingFile.key, StoredFile.key, PendingFile.key):
        keys.difference_update(db.scalars(select(known)))
    return sorted(keys)


def sweep_store(db: Db, actor: Actor) -> tuple[int, Path]:
    """Tries failed deletes again, then moves the orphans from the store into a zip.

    Returns their number and the zip, which is written only if there are any.
    """
    actor.require_admin()
    require_data(db.site)
    pending_files.sweep(db)
    copy = db.site.settings.data_dir / f"swept-{db.now:%Y%m%d}-{secrets.token_hex(4)}.zip"
    if orphans := find_orphans(db):
        actor.require_confirmed(
            f"No record here points to {len(orphans)} of the stored files. They will be moved to "
            "a zip in the data folder. If another installation uses this store, they may "
            "belong to it."
        )
        with appearing_whole(copy) as file, zipfile.ZipFile(file, "w") as archive:
            for key in orphans:
                add_file(db.site, archive, key)
    for key in orphans:
        db.site.store.delete(key)
    return len(orphans), copy
