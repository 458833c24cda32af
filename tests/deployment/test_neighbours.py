"""The programs before and behind the portal: Caddy, a balancer, PgBouncer, PostgreSQL."""

import http.client
import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from sqlalchemy import make_url

from app.web import probes
from tests.deployment.remote import Remote, at, installed, serve
from tests.deployment.services import as_user, folder_of, is_listening, own_postgres, running
from tests.harness.data import emotions
from tests.harness.databases import fresh_database
from tests.harness.servers import free_port, serving
from tests.support import ROOT, program, require

pytestmark = pytest.mark.slow

POOLER = """
[databases]
* = host={server.host} port={server.port} user={server.username} {password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


def test_every_caddy_at_hand_loads_the_caddyfile_with_its_log_filter(tmp_path):
    program("caddy")
    found = {shutil.which("caddy", path=folder) for folder in os.get_exec_path()} - {None}
    settings = {"FERA_DOMAIN": "fera.example.org", "PORTAL_ADDRESS": "127.0.0.1:8000"}
    for caddy in found:
        command = [caddy, "adapt", "--config", ROOT / "Caddyfile"]
        adapted = subprocess.check_output(command, env=settings | {"HOME": str(tmp_path)})
        fields = json.loads(adapted)["logging"]["logs"]["default"]["encoder"]["fields"]
        assert fields.keys() == {"request>uri", "request>headers"}


def test_an_idle_connection_outlasts_uvicorns_five_seconds(tmp_path):
    with installed(tmp_path) as portal, serve(portal) as server:
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        for pause in (0, 5.5):
            time.sleep(pause)
            connection.request("GET", "/healthz")
            assert connection.getresponse().read() == b'{"status":"ok"}'
        connection.close()


def test_pgbouncer_in_transaction_mode(tmp_path):
    pgbouncer = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    require(pgbouncer, "pgbouncer is not installed")
    with fresh_database("postgres") as url, folder_of("postgres") as folder:
        server, port = make_url(url), free_port()
        password = f"password={server.password}" if server.password else ""
        (folder / "pool.ini").write_text(POOLER.format(server=server, port=port, password=password))
        pooled = server.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
        command, log = [pgbouncer, folder / "pool.ini"], tmp_path / "pool.log"
        with (
            running(command, log, lambda: is_listening(port), **as_user("postgres")),
            installed(tmp_path, pooled) as portal,
            serving(portal.load().app) as address,
            ThreadPoolExecutor(8) as pool,
        ):
            person = at(address, portal.person("a"))
            replies = pool.map(person.get, ["/", "/account"] * 40)
            assert {reply.status_code for reply in replies} == {200}
            assert person.scored(emotions(0))["result"]["score"] == 1


def test_readiness_answers_while_postgresql_is_frozen(tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "_READY_SECONDS", 1)
    with own_postgres("fera", "secret") as postgres:
        url = f"postgresql://fera:secret@127.0.0.1:{postgres.port}/fera"
        with installed(tmp_path, url) as portal, serving(portal.app) as address:
            guest = Remote(address)
            main = psutil.Process(
                int((postgres.folder / "data/postmaster.pid").read_text().split()[0])
            )
            main.suspend()
            frozen = [main, *main.children()]
            try:
                for process in frozen:
                    process.suspend()
                assert [guest.get(path).status_code for path in ("/readyz", "/healthz")] == [
                    503,
                    200,
                ]
            finally:
                for process in frozen:
                    process.resume()
            monkeypatch.undo()
            assert guest.get("/readyz").status_code == 200
