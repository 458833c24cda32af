"""Whatever fails, what was acknowledged is kept and nobody needs SQL."""

import errno
import os
import random
import shutil
import subprocess
import time

import pytest

from tests.deployment.load import Load
from tests.deployment.remote import (
    MANY_ATTEMPTS,
    at,
    environment_of,
    events_in,
    installed,
    serve,
    workers_of,
)
from tests.deployment.services import is_listening, own_postgres
from tests.harness.data import PDF
from tests.harness.servers import fera, free_port, wait_for
from tests.support import program, require

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("TEST_KILLS", "3"))


def assert_whole(portal, load):
    load.assert_nothing_lost()
    verified = fera("admin", "verify", environment=environment_of(portal))
    assert verified.returncode == 0, verified.stderr
    assert f" {load.acknowledged} submissions" in verified.stdout


def test_kills_under_load_lose_nothing(tmp_path, database_url):
    port, chance = free_port(), random.Random(9)
    with installed(tmp_path, database_url) as portal:
        load = Load(portal.load(MANY_ATTEMPTS), f"http://127.0.0.1:{port}")
    # This process has let go of the database, so each restart has to recover it.
    with load.running():
        for _ in range(KILLS):
            with serve(portal, port=port) as server:
                load.wait_for_receipts(4)
                time.sleep(chance.random() / 10)
                server.kill()
    assert set(load.failures) - {"ConnectError"}, "no kill met an upload in flight"
    assert "503" not in load.failures
    with serve(portal, port=port):
        assert_whole(portal, load)


def test_a_killed_worker_is_replaced_and_none_outlives_its_parent(tmp_path):
    with installed(tmp_path) as portal, serve(portal.load(MANY_ATTEMPTS), workers=2) as server:
        load = Load(portal, server.url)
        with load.running():
            load.wait_for_receipts(4)
            for worker in workers_of(server):
                worker.kill()
            load.wait_for_receipts(12)
        assert_whole(portal, load)
        metrics = workers_of(server)[0].environ()["PROMETHEUS_MULTIPROC_DIR"]
        server.process.kill()
        wait_for(lambda: not is_listening(server.port), "the workers to free the port")
    shutil.rmtree(metrics)


@pytest.fixture
def small_disk(tmp_path):
    """A real filesystem, where the installation in `tmp_path` will put its data."""
    disk = tmp_path / "data"
    disk.mkdir()
    mount = [program("mount"), "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk]
    require(not subprocess.run(mount, capture_output=True).returncode, "mounting needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(ballast, leaving=0):
    with ballast.open("ab", buffering=0) as file:
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            while True:
                file.write(bytes(2**20))
        file.truncate(file.tell() - leaving)


def test_a_full_disk_refuses_uploads_until_there_is_room(tmp_path, small_disk, database_url):
    ballast = small_disk / "ballast"
    with installed(tmp_path, database_url) as portal, serve(portal.load(MANY_ATTEMPTS)) as server:
        load, newcomer = Load(portal, server.url), at(server.url, portal.person("new", False))
        portal.close()
        # With different room left, the file or the database is the first to find none.
        for room in (300_000, 70_000, 0):
            ballast.unlink(missing_ok=True)
            with load.running():
                load.wait_for_receipts(4)
            fill(ballast, room)
            with load.running():
                load.wait_for_failures(8)
        signed = {"file": ("eula.pdf", PDF + bytes(3 * 2**20))}
        assert newcomer.post("/c/fera2011/eula", signed, version=1).status_code == 503
        assert len(newcomer.board()["entries"]) >= 1
        ballast.unlink()
        newcomer.do("/c/fera2011/eula", signed, version=1)
        assert set(load.failures) == {"503"}
        assert_whole(portal, load)
    reasons = " ".join(event.get("reason") or "" for event in events_in(server.log))
    assert "No space left on device" in reasons


def test_the_server_rides_out_restarts_of_postgresql(tmp_path):
    with own_postgres("fera", "secret") as postgres:
        url = f"postgresql://fera:secret@127.0.0.1:{postgres.port}/fera"
        with installed(tmp_path, url) as portal, serve(portal.load(MANY_ATTEMPTS)) as server:
            load, guest = Load(portal, server.url), at(server.url, portal.guest())
            with load.running():
                for mode in ("fast", "immediate", "immediate"):
                    load.wait_for_receipts(8)
                    postgres.stop(mode)
                    load.wait_for_failures(4)
                    assert guest.get("/healthz").status_code == 200
                    for path in ("/readyz", "/", "/c/fera2011/leaderboard"):
                        assert guest.get(path).status_code == 503, path
                    postgres.start()
                load.wait_for_receipts(8)
            assert guest.get("/readyz").json() == {"status": "ready"}
            assert set(load.failures) == {"503"}
            assert_whole(portal, load)
    assert "secret" not in server.log.read_text()
