"""A running portal, with the library and the commands connected to it."""

from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

import fera
from app.cli.main import cli
from fera import connection
from tests.harness.servers import serving


class Line:
    """Stands between client and portal, and can cut a reply short or answer in its place."""

    def __init__(self, app):
        self.app, self.cut, self.ranges, self.answers = app, None, [], {}

    async def __call__(self, scope, receive, send):
        if answers := self.answers.get(scope.get("path", "").rpartition("/")[2]):
            while scope["method"] == "POST" and (await receive()).get("more_body"):
                pass
            await answers.pop(0)(scope, receive, send)
            return
        is_cut = scope["type"] == "http" and self.cut and scope["path"].endswith(self.cut)
        if "downloads" in scope.get("path", ""):
            self.ranges.append(dict(scope["headers"]).get(b"range"))
        if not is_cut:
            await self.app(scope, receive, send)
            return
        self.cut, messages = None, []

        async def hold(message):
            messages.append(message)

        await self.app(scope, receive, hold)
        await send(messages[0])
        body = messages[1]["body"]
        await send(
            {"type": "http.response.body", "body": body[: len(body) // 2], "more_body": True}
        )


@pytest.fixture
def database():
    """The client cannot tell one database from another."""
    return "sqlite"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client would have slept."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, time=lambda: 0)
    monkeypatch.setattr(connection, "time", clock)
    return slept


@pytest.fixture
def server(contest, pauses):
    person, line = contest.person("a"), Line(contest.app)
    with serving(line) as url:
        yield SimpleNamespace(url=url, person=person, line=line)


@pytest.fixture
def remote(server):
    with fera.connect(server.url, server.person.token) as portal:
        yield portal


@pytest.fixture
def client(server):
    def run(*arguments, typed=""):
        return CliRunner().invoke(cli, list(map(str, arguments)), typed, catch_exceptions=False)

    run.person, run.line, run.url = server.person, server.line, server.url
    assert "fera login" in run("status").stderr
    assert run("login", run.url, typed="wrong\n").exit_code == 1
    assert "a@example.org" in run("login", run.url, typed=f"{run.person.token}\n").stdout
    return run
