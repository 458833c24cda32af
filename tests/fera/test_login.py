"""Which portal and token are used."""

import json
from pathlib import Path

import pytest
import typer

import fera
from fera.login import Login, find_login
from tests.harness.servers import free_port

SAVED, OTHER = "https://saved.example", "https://other.example"


@pytest.fixture(autouse=True)
def saved(home):
    """The file as version 1.0 wrote it, in the folder that Typer names."""
    file = Path(typer.get_app_dir("fera"), "login.json")
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"url": SAVED, "token": "saved", "challenge": "one"}))


@pytest.mark.parametrize(
    ("arguments", "environment", "found"),
    [
        ((), {}, Login(SAVED, "saved", "one")),
        ((f"{SAVED}/c/one",), {}, Login(SAVED, "saved", "one")),
        ((), {"FERA_TOKEN": " set\n"}, Login(SAVED, "set", "one")),
        ((), {"FERA_URL": f"{OTHER}/", "FERA_TOKEN": "set"}, Login(OTHER, "set")),
        ((OTHER, "given"), {"FERA_TOKEN": "set"}, Login(OTHER, "given")),
        ((OTHER,), {"FERA_TOKEN": "set"}, Login(OTHER, "set")),
        # A token never goes to a portal other than its own.
        ((OTHER,), {}, Login(OTHER)),
        (("https://saved.ex",), {}, Login("https://saved.ex")),
        ((), {"FERA_URL": OTHER}, Login(OTHER)),
        ((SAVED,), {"FERA_URL": OTHER, "FERA_TOKEN": "set"}, Login(SAVED, "saved", "one")),
    ],
)
def test_arguments_win_over_the_environment_and_that_over_the_file(
    monkeypatch, arguments, environment, found
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert find_login(*arguments) == found


def test_connect_tries_the_token_and_never_shows_it(server):
    token = server.person.token
    with pytest.raises(fera.PortalError, match="incomplete or revoked") as raised:
        fera.connect(server.url, token[:-1])
    assert raised.value.status == 401
    with pytest.raises(fera.PortalError, match="It has: fera2011"):
        fera.connect(server.url, token, challenge="fera")
    assert token not in repr(fera.connect(server.url, token)) + repr(Login(server.url, token))


def test_a_socks_proxy_for_other_hosts_does_no_harm(server, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert fera.connect(server.url, server.person.token).account() == "a@example.org"


@pytest.mark.parametrize(
    ("name", "value"),
    [("all_proxy", "socks://me:secret@127.0.0.1:1"), ("SSL_CERT_FILE", "missing.pem")],
)
def test_a_wrong_variable_is_named(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(fera.PortalError, match=name.upper()) as raised:
        fera.connect(server.url, server.person.token)
    assert "secret" not in str(raised.value)
