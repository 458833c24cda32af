"""The download is tried only against this test's own server."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from baseline.errors import BaselineError
from baseline.methods.landmarks import model_file
from baseline.methods.landmarks.model_file import find_model
from tests.baseline.support import fera


@pytest.fixture(autouse=True)
def cached(tmp_path, monkeypatch):
    """Where the download goes. Unless a test starts a server, its address refuses connections."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("FERA_FACE_MODEL", raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(model_file, "URL", f"http://127.0.0.1:{closed.getsockname()[1]}/model")
        yield tmp_path / "cache" / "fera" / "face_landmarker.task"


@pytest.fixture
def serve(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.body)

    def start(body, status=200):
        server.body, server.status, server.requests = body, status, 0
        return server

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(model_file, "URL", f"http://127.0.0.1:{server.server_port}/model")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield start
        server.shutdown()


@pytest.fixture
def content(shared):
    return (shared / "models" / "face_landmarker.task").read_bytes()


def test_the_model_is_downloaded_once(serve, content, cached):
    server = serve(content)
    assert find_model() == find_model() == cached
    assert (cached.read_bytes(), server.requests) == (content, 1)


@pytest.mark.parametrize(
    ("status", "cause"), [(200, "is not the face model"), (404, "the server answered 404")]
)
def test_a_wrong_reply_is_not_kept(serve, cached, status, cause):
    serve(b"<html>Please log in to the hotel's network</html>", status)
    with pytest.raises(BaselineError, match=f"{cause}.*set FERA_FACE_MODEL"):
        find_model()
    assert not cached.exists()


def test_a_wrong_proxy_is_named(serve, monkeypatch):
    serve(b"")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:1")
    with pytest.raises(BaselineError, match="ALL_PROXY"):
        find_model()


def test_without_a_network_the_command_says_what_to_do(tmp_path):
    (video := tmp_path / "a.avi").touch()
    result = fera("features", video, "--method", "landmarks", "--out", tmp_path)
    assert result.exit_code == 1
    assert "could not be downloaded" in result.stderr
    assert "on another machine and set FERA_FACE_MODEL" in result.stderr


def test_a_named_model_is_checked_and_nothing_is_downloaded(content, tmp_path, monkeypatch, cached):
    monkeypatch.setenv("FERA_FACE_MODEL", str(path := tmp_path / "own.task"))
    with pytest.raises(BaselineError, match=r"own\.task, which is not a file"):
        find_model()
    path.write_bytes(content[:-1])
    with pytest.raises(BaselineError, match=r"own\.task, which is damaged"):
        find_model()
    path.write_bytes(content)
    assert (find_model(), cached.exists()) == (path, False)


def test_a_damaged_download_is_named(cached):
    cached.parent.mkdir(parents=True)
    cached.write_bytes(b"PK")
    with pytest.raises(BaselineError, match=r"face_landmarker\.task is damaged.*Delete it"):
        find_model()
