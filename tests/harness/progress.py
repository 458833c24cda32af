"""Prints a line for each finished folder of tests and for each failure, in place of dots."""

from collections import Counter
from pathlib import PurePosixPath

import pytest


def folder_of(test_id):
    return str(PurePosixPath(test_id.partition("::")[0]).parent)


class Progress:
    def __init__(self, config):
        self.config, self.planned, self.finished = config, Counter(), Counter()

    def say(self, text):
        self.config.pluginmanager.get_plugin("terminalreporter").write_line(text)

    def pytest_xdist_node_collection_finished(self, ids):
        self.planned = Counter(map(folder_of, ids))

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self):
        category, _letter, word = yield
        return category, "", word

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.say(f"FAILED {report.nodeid}")

    def pytest_runtest_logfinish(self, nodeid):
        folder = folder_of(nodeid)
        self.finished[folder] += 1
        if self.finished[folder] == self.planned[folder]:
            self.say(f"{self.finished.total():5} of {self.planned.total()} tests: {folder} is done")
