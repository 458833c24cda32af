"""Keeps a data folder and its backup, which every later version must open.

    python -m tests.deployment.keep_data_folder

Run it after adding a migration. It writes one archive, named after the newest schema.
"""

import json
import shutil
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from app.core.schema import VERSIONS
from app.operations.backup import back_up
from app.operations.copying import TRANSIENT
from tests.deployment.populate import boards_of, populate, rows_of
from tests.harness.portal import Portal

KEPT = Path(__file__).parent / "data_folders"
WRITTEN_AT = datetime(2024, 1, 1, tzinfo=UTC)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with closing(Portal(folder, now=WRITTEN_AT)) as portal:
            counts = {table: len(rows) for table, rows in rows_of(populate(portal)).items()}
            if empty := [
                table for table, count in counts.items() if not count and table not in TRANSIENT
            ]:
                raise SystemExit(f"Make `populate` write to {', '.join(empty)}.")
            expected = {"rows": counts, "boards": boards_of(portal)}
            back_up(portal.site, folder / "backup.zip")
        (folder / "expected.json").write_text(json.dumps(expected, indent=1))
        shutil.rmtree(portal.dataset)
        print(shutil.make_archive(str(KEPT / f"schema-{VERSIONS[-1]}"), "zip", folder))


if __name__ == "__main__":
    main()
