"""Deadline night: different logged-in users reload the leaderboard while scores come in."""

import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.population import PAGE, connection, upload

USERS, WRITES_A_SECOND = 200, 5
# Each request carries the next user's session.
_SCRIPT = """
local requests, turn = {}, 0
function init(sessions)
  for at = 1, #sessions do
    requests[at] = wrk.format(nil, nil, {Cookie = "fera_session=" .. sessions[at]})
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
"""


@dataclass(frozen=True)
class Load:
    pages: int
    writes: int
    seconds: float
    cpu_seconds: float


def reload_during_uploads(server, sessions, uploads, seconds=6):
    """Runs `wrk` on the page, and sends `uploads`, pairs of a token and a file, meanwhile.

    Uploads are paced by the server's CPU time. On a quiet machine that is the clock; on a busy
    one it keeps their share of the work the same.
    """
    worker, writes = psutil.Process(server.process.pid), 0

    def cpu_seconds():
        return sum(worker.cpu_times()[:2])

    with tempfile.TemporaryDirectory() as folder, connection(server) as http:
        for session in sessions:
            page = http.get(PAGE, headers={"Cookie": f"fera_session={session}"})
            assert "Log out" in page.text and "Entrant" in page.text
        script = Path(folder) / "users.lua"
        script.write_text(_SCRIPT)
        options = ["-t1", "-c16", f"-d{seconds}s", "--timeout", "30s", "-s", script]
        command, start = ["wrk", *options, server.url + PAGE, "--", *sessions], cpu_seconds()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            while wrk.poll() is None:
                if writes < WRITES_A_SECOND * (cpu_seconds() - start):
                    assert upload(http, *next(uploads)).status_code == 201
                    writes += 1
                else:
                    time.sleep(0.01)
            output = wrk.stdout.read()
    assert "Non-2xx" not in output and "Socket errors" not in output, output
    pages = int(re.search(r"(\d+) requests in", output)[1])
    return Load(pages, writes, seconds, cpu_seconds() - start)
