"""Mail servers as they are: slow, strict, encrypted, and refusing for now or for good."""

import ssl
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from app.core.actor import COMMAND_LINE
from app.dashboard.organisers import totals
from app.mail import delivery
from app.mail.outbox import queue
from app.operations.background import tidy
from tests.app.mail.smtp import deliver, smtp_server
from tests.harness.portal import Portal
from tests.harness.servers import free_port

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


@pytest.fixture
def portal_with(tmp_path):
    with ExitStack() as stack:

        def make(*recipients, start="smtp://", **settings):
            url = f"{start}127.0.0.1:{free_port()}"
            portal = stack.enter_context(closing(Portal(tmp_path, smtp_url=url, **settings)))
            with portal.site.session() as db, db.writing():
                for recipient in recipients:
                    queue(db, recipient, "Hello", "Some news")
            return portal

        yield make


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context, with a certificate for 127.0.0.1 that this process trusts."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, False).sign(key, hashes.SHA256())
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(pem) + private)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(path)
    return context


def check_login(server, session, envelope, mechanism, login):
    is_right = (login.login, login.password) == (b"fera", b"p@ss word")
    return AuthResult(success=is_right, handled=False)


def requiring_login(tls):
    options = {"auth_required": True, "authenticator": check_login}
    return {"tls_context": tls, "require_starttls": True, **options}


def counts(portal):
    with portal.site.session() as db:
        found = totals(db, COMMAND_LINE)
    return found["unsent_mails"], found["failed_mails"]


def test_starttls_and_a_login(portal_with, tls):
    portal = portal_with("a@example.org", start="smtp://fera:p%40ss%20word@")
    with smtp_server(portal, **requiring_login(tls)) as received:
        deliver(portal)
    assert [to for to, _ in received] == [["a@example.org"]]


def test_starttls_without_a_login(portal_with, tls):
    portal = portal_with("a@example.org", start="smtp+starttls://")
    with smtp_server(portal, tls_context=tls, require_starttls=True) as received:
        deliver(portal)
    assert len(received) == 1


def test_tls_from_the_start(portal_with, tls):
    portal = portal_with("a@example.org", start="smtps://")
    with smtp_server(portal, ssl_context=tls) as received:
        deliver(portal)
    assert len(received) == 1


@pytest.mark.parametrize(
    ("start", "is_trusted", "reason"),
    [
        ("smtp://fera:wrong@", True, "535"),
        ("smtp://", True, "530 Must issue a STARTTLS"),
        ("smtp://fera:p%40ss%20word@", False, "CERTIFICATE_VERIFY_FAILED"),
    ],
)
def test_a_wrong_setting_loses_no_mail(portal_with, tls, monkeypatch, start, is_trusted, reason):
    portal = portal_with("a@example.org", "b@example.org", start=start)
    if not is_trusted:
        monkeypatch.delenv("SSL_CERT_FILE")
    with smtp_server(portal, **requiring_login(tls)) as received:
        deliver(portal)
    assert (received, counts(portal)) == ([], (2, 0))
    assert reason in portal.mails("b@example.org")[0].error


def test_a_slow_server_gets_each_message_once(portal_with, monkeypatch):
    monkeypatch.setattr(delivery, "_CONNECT_SECONDS", 0.5)
    portal = portal_with("a@example.org", "b@example.org")
    with smtp_server(portal, pause=0.7) as received:
        for _ in range(3):
            deliver(portal)
            portal.now += timedelta(hours=1)
    assert [to for to, _ in received] == [["a@example.org"], ["b@example.org"]]


def test_a_refusal_for_good_is_final_and_one_for_now_is_tried_for_five_days(portal_with):
    portal = portal_with("gone@example.org", "full@example.org")
    with smtp_server(portal):
        deliver(portal)
        assert counts(portal) == (1, 1)
        while next_try := portal.mails("full@example.org")[0].next_try_at:
            portal.now = next_try
            assert deliver(portal) == 1
    (gone,) = portal.mails("gone@example.org")
    assert (gone.tries, gone.error) == (1, "550 No such mailbox")
    assert ((portal.now - gone.queued_at).days, counts(portal)) == (5, (0, 2))
    portal.organiser().do("/admin/mail/retry")
    assert deliver(portal) == 2
    portal.now += timedelta(days=30)
    tidy(portal.site)
    assert counts(portal) == (1, 0)


def test_a_domain_beyond_ascii_needs_nothing_special_of_the_server(portal_with):
    portal = portal_with("a@straße.example")
    with smtp_server(portal, enable_SMTPUTF8=False) as received:
        deliver(portal)
    assert [to for to, _ in received] == [["a@xn--strae-oqa.example"]]


def test_the_sender_is_at_the_public_host_by_default(portal_with):
    portal = portal_with("a@example.org", public_url="https://fera.example.org")
    with smtp_server(portal) as received:
        deliver(portal)
    assert received[0][1]["From"] == "fera-portal@fera.example.org"
