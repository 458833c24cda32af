"""S3 stores that differ from the test server: fewer calls, fewer permissions, or no answer."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from app.core import storage
from app.core.engine import THREADS
from app.operations.backup import back_up
from app.operations.restore import restore
from tests.deployment.remote import at, faults_of, installed, serve
from tests.deployment.services import s3_environment, using_s3
from tests.harness.data import emotions, enlarged
from tests.harness.portal import PASSWORD
from tests.harness.servers import wait_for


class PlainStore(BaseHTTPRequestHandler):
    """Has no bulk delete, and keys without ListBucket: S3 then answers 403 for a missing key."""

    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(self.server.pause)
        self.server.objects[self.path] = content
        self.reply(200)

    def do_GET(self):
        if (content := self.server.objects.get(self.path)) is None:
            return self.reply(403)
        if not (span := self.headers["Range"]):
            return self.reply(200, content)
        first, last = map(int, span.removeprefix("bytes=").split("-"))
        return self.reply(206, content[first : last + 1], f"bytes {first}-{last}/{len(content)}")

    do_HEAD = do_GET

    def do_DELETE(self):
        self.server.objects.pop(self.path, None)
        self.reply(204)

    def do_POST(self):
        self.close_connection = True
        self.reply(400)

    def reply(self, status, content=b"", span=""):
        self.send_response(status)
        headers = {"Content-Length": len(content), "ETag": '"1"', "Content-Range": span}
        for name, value in (headers | {"Last-Modified": self.date_time_string()}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def plain_store(pause=0):
    """Yields FERA_STORAGE_URL and the store's contents."""
    with Server(("127.0.0.1", 0), PlainStore) as server:
        server.objects, server.pause = {}, pause
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            with using_s3(s3_environment(server.server_port)) as url:
                yield url, server.objects
        finally:
            server.shutdown()


def test_resending_and_erasing_need_no_bulk_delete(tmp_path):
    with plain_store() as (url, objects), installed(tmp_path, storage_url=url) as portal:
        person = portal.load().person("a")
        before = set(objects)
        person.scored(enlarged(emotions(1)))
        assert person.submit(enlarged(emotions(1))).status_code == 200
        assert len(objects) == len(before) + 1
        person.do("/account/delete", password=PASSWORD)
        assert set(objects) == before


@pytest.mark.slow
def test_restoring_needs_no_listing_and_a_refusal_names_the_permissions(tmp_path):
    with installed(tmp_path / "old") as old:
        back_up(old.load().site, tmp_path / "backup.zip")
    with plain_store() as (url, _), installed(tmp_path / "new", storage_url=url) as new:
        assert restore(new.site, tmp_path / "backup.zip")
        assert faults_of(new) == []
        with pytest.raises(PermissionError, match="s3:ListBucket"):
            list(new.site.store.read("absent"))


def test_calls_wait_for_a_store_that_is_only_slow(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_PATIENCE_SECONDS", 0.05)
    with plain_store(pause=0.3) as (url, objects), ThreadPoolExecutor(THREADS) as pool:
        store = storage.open_store(url, tmp_path)
        list(pool.map(lambda key: store.put(str(key), [b"1"]), range(THREADS)))
        assert len(objects) == THREADS


@pytest.mark.slow
def test_pages_answer_while_the_store_hangs(tmp_path):
    with plain_store() as (url, _), installed(tmp_path, storage_url=url) as portal:
        person = portal.load().person("a")
        with (
            socket.create_server(("127.0.0.1", 0)) as silent,
            serve(portal, **s3_environment(silent.getsockname()[1])) as server,
            ThreadPoolExecutor(THREADS + 4) as pool,
        ):
            person, path = at(server.url, person), "tracks/emotion/downloads/train"
            downloads = [pool.submit(person.api, "GET", path) for _ in range(THREADS + 4)]
            waiting = THREADS // 2
            wait_for(lambda: sum(not each.done() for each in downloads) <= waiting, "refusals")
            assert [person.get(page).status_code for page in ("/login", "/readyz")] == [200, 200]
            assert {each.result().status_code for each in downloads if each.done()} == {503}
            assert sum(not each.done() for each in downloads) == waiting
            server.kill()
