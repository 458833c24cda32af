"""docker-compose.yml is valid, and its three processes work together when run natively."""

import json
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from ipaddress import ip_network
from types import SimpleNamespace

import psutil
import pytest

from tests.deployment.image import USER, Image
from tests.deployment.remote import Remote, requests_in
from tests.deployment.services import as_user, folder_of, free_ports, own_postgres, running
from tests.harness.data import case, write_dataset
from tests.harness.portal import PASSWORD, text_of
from tests.harness.servers import answers, wait_for
from tests.support import ROOT, program

pytestmark = pytest.mark.slow

REQUIRED = {"FERA_DOMAIN": "fera.example.org", "POSTGRES_PASSWORD": "100% odd:p@ss/word"}


def compose_config(variables):
    command = [program("docker-compose"), "--env-file", "/dev/null", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def services_with(variables):
    config = compose_config(variables)
    assert (config.returncode, config.stderr) == (0, "")
    return json.loads(config.stdout)["services"]


@pytest.mark.parametrize("name", REQUIRED)
def test_there_is_no_default_for(name):
    for variables in (REQUIRED | {name: ""}, {k: v for k, v in REQUIRED.items() if k != name}):
        config = compose_config(variables)
        assert config.returncode
        assert f"Set {name} in .env" in config.stderr


def test_only_caddy_is_exposed_and_only_caddy_is_believed():
    services = services_with(REQUIRED)
    portal, database, caddy = (services[name] for name in ("portal", "database", "caddy"))
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert not database["networks"].keys() & caddy["networks"].keys()
    proxy = caddy["networks"]["front"]["ipv4_address"]
    assert portal["environment"]["FERA_TRUSTED_PROXIES"] == proxy
    assert portal["environment"]["FERA_METRICS_TOKEN"] == ""
    for service in services.values():
        assert "volume" in [volume["type"] for volume in service["volumes"]]


def test_ipv6_visitors_reach_caddy_from_their_own_addresses():
    front = json.loads(compose_config(REQUIRED).stdout)["networks"]["front"]
    assert front["enable_ipv6"]
    assert [ip_network(each["subnet"]).version for each in front["ipam"]["config"]] == [4, 6]
    without = json.loads(compose_config(REQUIRED | {"FERA_IPV6": "false"}).stdout)
    assert not without["networks"]["front"].get("enable_ipv6")


@contextmanager
def caddy_on_loopback(folder, log, environment, https_port, http_port):
    """With its own certificate authority, which it installs nowhere. Yields what trusts it."""
    options = ["local_certs", "skip_install_trust", "default_bind 127.0.0.1"]
    options += [f"http_port {http_port}", f"https_port {https_port}"]
    # The copies are within the other user's reach.
    caddy, caddyfile = (
        shutil.copy(path, folder) for path in (program("caddy"), ROOT / "Caddyfile")
    )
    environment = environment | {"CADDY_OPTIONS": "\n".join(options), "HOME": str(folder)}
    with running(
        [caddy, "run", "--config", caddyfile],
        log,
        lambda: answers(f"https://127.0.0.1:{https_port}/healthz"),
        env=environment,
        cwd=folder,
        **as_user(USER),
    ):
        authority = folder / ".local/share/caddy/pki/authorities/local/root.crt"
        yield ssl.create_default_context(cafile=authority)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """Each service with the file's own settings, less the names and ports of Docker's network."""
    logs, (port, https_port, http_port) = tmp_path_factory.mktemp("logs"), free_ports(3)
    services = services_with(REQUIRED | {"FERA_DOMAIN": f"127.0.0.1:{https_port}"})
    login = services["database"]["environment"]
    with ExitStack() as held:
        root = held.enter_context(folder_of(USER))
        image = Image(root)
        postgres = held.enter_context(
            own_postgres(login["POSTGRES_USER"], login["POSTGRES_PASSWORD"])
        )

        def on_loopback(value):
            text = re.sub(r"\b8000\b", str(port), json.dumps(value)).replace("0.0.0.0", "127.0.0.1")
            text = text.replace("database:5432", f"127.0.0.1:{postgres.port}")
            text = text.replace(services["caddy"]["networks"]["front"]["ipv4_address"], "127.0.0.1")
            return json.loads(text.replace("portal:", "127.0.0.1:"))

        options = image.options(on_loopback(services["portal"]["environment"]))

        def execute(*command, stdin=""):
            return subprocess.run(command, input=stdin, capture_output=True, text=True, **options)

        def is_healthy():
            return execute(*on_loopback(image.health_check)).returncode == 0

        assert not is_healthy()
        command = on_loopback(services["portal"]["command"])
        assert command[: len(image.command)] == on_loopback(image.command)
        portal = held.enter_context(running(command, logs / "portal", is_healthy, **options))
        held.callback(portal.wait, 60)
        held.callback(portal.terminate)
        environment = on_loopback(services["caddy"]["environment"])
        trust = held.enter_context(
            caddy_on_loopback(root, logs / "caddy", environment, https_port, http_port)
        )
        url = services["portal"]["environment"]["FERA_PUBLIC_URL"]
        yield SimpleNamespace(
            url=url,
            plain_url=f"http://127.0.0.1:{http_port}",
            guest=lambda: Remote(url, verify=trust, source="127.0.0.7"),
            root=root,
            logs=logs,
            portal=portal,
            postgres=postgres,
            execute=execute,
            is_healthy=is_healthy,
            services=services,
        )


def test_the_image_has_the_client_and_a_video_decoder(stack):
    imported = stack.execute("python3", "-c", "import av, fera; fera.connect")
    assert imported.returncode == 0, imported.stderr


def test_nothing_runs_as_root(stack):
    portal = psutil.Process(stack.portal.pid)
    assert 0 not in {uid for each in (portal, *portal.children()) for uid in each.uids()}


def test_logging_in_and_uploading_through_tls(stack):
    email, person = "participant@example.org", stack.guest()
    for arguments in (
        ("import", write_dataset(stack.root / "dataset")),
        ("user", "add", email, "--password-stdin"),
        ("approve", email),
    ):
        done = stack.execute("fera", "admin", *arguments, stdin=PASSWORD)
        assert done.returncode == 0, done.stderr
    page = person.do("/login", email=email, password=PASSWORD)
    assert "max-age" in page.headers["strict-transport-security"]
    person.post("/account/profile", page="/account", name="")
    cookies = {cookie.name: cookie for cookie in person.http.cookies.jar}
    assert {"__Host-fera_session", "__Host-fera_forms"} <= cookies.keys()
    assert all(each.secure and each.has_nonstandard_attr("HttpOnly") for each in cookies.values())
    draft = person.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", case("emotion"))})
    result = person.do(draft.url.path)
    assert "0.4406 0.7301 0.5560" in text_of(result)
    assert person.get(f"{result.url.path}/file").content == case("emotion")
    assert stack.execute("fera", "admin", "backup", "backup.zip").returncode == 0


def test_the_portal_learns_the_visitors_own_address(stack):
    guest = stack.guest()
    assert guest.get("/register", headers={"X-Forwarded-For": "127.0.0.99"}).status_code == 200
    (event,) = wait_for(lambda: requests_in(stack.logs / "portal", "/register"), "the log line")
    assert event["client"] == "127.0.0.7"
    redirect = guest.get(f"{stack.plain_url}/login", follow_redirects=False)
    assert redirect.headers["location"].startswith("https://127.0.0.1")


def test_health_checks_follow_the_database(stack):
    _, *database_check = stack.services["database"]["healthcheck"]["test"]
    stack.postgres.stop("fast")
    try:
        assert not stack.is_healthy()
        with pytest.raises(subprocess.CalledProcessError):
            stack.postgres.run(*database_check)
    finally:
        stack.postgres.start()
    assert b"accepting connections" in stack.postgres.run(*database_check).stdout
    assert stack.is_healthy()


def test_caddy_logs_no_link_when_the_portal_is_away(stack):
    """Last, since it stops the portal."""
    stack.portal.terminate()
    assert stack.portal.wait(60) == 0
    link = f"{stack.url}/reset/fera_0123456789"
    assert stack.guest().get(link, headers={"Referer": link}).status_code == 502
    wait_for(lambda: "http.log.error" in (stack.logs / "caddy").read_text(), "the log line")
    assert "fera_0123456789" not in (stack.logs / "caddy").read_text()
