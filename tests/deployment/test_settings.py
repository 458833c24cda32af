"""A wrong setting stops a command with one line that names it and quotes no secret."""

import re
import socket

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.core.settings import Settings
from tests.deployment.remote import installed
from tests.harness.servers import free_port
from tests.support import ROOT


def verify(tmp_path, **variables):
    environment = {"FERA_DATA_DIR": str(tmp_path), **variables}
    return CliRunner().invoke(cli, ["admin", "verify"], env=environment, catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FERA_DATABASE_URL", "mysql://fera:hunter2@127.0.0.1/fera"),
        ("FERA_DATABASE_URL", "postgresql://fera:hunter2@127.0.0.1:port/fera"),
        ("FERA_DATABASE_URL", "sqlite://"),
        ("FERA_DATABASE_URL", "sqlite:///:memory:"),
        ("FERA_SMTP_URL", "fera:hunter2@127.0.0.1"),
        ("FERA_SMTP_URL", "smtp://fera:hunter2@127.0.0.1:port"),
        ("FERA_SMTP_URL", "smtp://"),
        ("FERA_SMTP_URL", "smtp://fera:hunter2%C3%A4@127.0.0.1"),
        ("FERA_STORAGE_URL", "/srv/files"),
        ("FERA_PUBLIC_URL", "fera.example.org"),
        ("FERA_TRUSTED_PROXIES", "caddy"),
        ("FERA_TRUSTED_PROXIES", "*"),
        ("FERA_MAX_DATA_BYTES", "0"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value):
    refused = verify(tmp_path, **{name: value})
    assert refused.exit_code == 1
    assert re.fullmatch(rf"{name} .+\n", refused.stderr)
    assert "hunter2" not in refused.output


def test_an_unusable_database_is_reported(tmp_path):
    away = verify(tmp_path, FERA_DATABASE_URL=f"postgres://a:hunter2@127.0.0.1:{free_port()}/a")
    (tmp_path / "fera.sqlite").write_text("not a database" * 100)
    for refused in (away, verify(tmp_path)):
        assert refused.exit_code == 1
        assert re.fullmatch(r"The database cannot be used: .+\n", refused.stderr)
        assert "hunter2" not in refused.output


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    assert [
        name for name in Settings.model_fields if f"| `FERA_{name.upper()}` |" not in page
    ] == []


def test_a_mistyped_data_folder_does_not_pass_for_a_sound_one(tmp_path):
    refused = verify(tmp_path)
    assert (refused.exit_code, f"empty (data folder {tmp_path})" in refused.stderr) == (1, True)


def test_a_port_in_use_is_named_before_anything_is_served(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port, environment = taken.getsockname()[1], {"FERA_DATA_DIR": str(tmp_path)}
        refused = CliRunner().invoke(cli, ["serve", "--port", str(port)], env=environment)
    assert refused.stderr == f"Port {port} is in use. Choose another with --port.\n"


def test_pages_name_the_contact_and_where_to_get_the_client(tmp_path):
    source = "git+https://example.org/fera-portal"
    with installed(tmp_path, contact="fera@example.org", client_source=source) as portal:
        page = portal.load().guest().get("/c/fera2011/format").text
    assert 'href="mailto:fera@example.org"' in page
    assert f"pip install --prefer-binary {source}" in page
