"""Installations that are set up once, since copying one is much quicker."""

import shutil
from contextlib import ExitStack, closing, contextmanager

from tests.harness.databases import fresh_database
from tests.harness.portal import Portal


class Templates:
    def __init__(self, folders):
        self._folders, self._made, self._databases = folders, {}, ExitStack()

    @contextmanager
    def copy(self, folder, database, toml=None):
        """Yields an empty portal or, with `toml`, one that has imported the usual data set."""
        if (database, toml) not in self._made:
            self._made[database, toml] = self._make(database, toml)
        data_dir, original = self._made[database, toml]
        shutil.copytree(data_dir, folder / "data")
        with fresh_database(database, original) as url, closing(Portal(folder, url)) as portal:
            portal.toml = toml
            yield portal

    def close(self):
        self._databases.close()

    def _make(self, database, toml):
        url = self._databases.enter_context(fresh_database(database))
        with closing(Portal(self._folders.mktemp("template"), url)) as portal:
            if toml is not None:
                portal.load(toml)
        return portal.settings.data_dir, url
