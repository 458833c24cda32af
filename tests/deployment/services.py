"""An S3 server and a PostgreSQL of a test's own, on loopback."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import httpx2

from tests.harness.servers import answers, free_port, wait_for
from tests.support import program, require

IS_ROOT = os.geteuid() == 0


def free_ports(count):
    """All different, which several calls of `free_port` do not promise."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def as_user(user):
    """Options for a subprocess. Only root can, and needs to, become someone else."""
    return {"user": user, "group": user, "extra_groups": []} if IS_ROOT else {}


@contextmanager
def folder_of(user):
    """Outside pytest's own folders, which no other user may enter."""
    with tempfile.TemporaryDirectory(prefix="fera-test-") as folder:
        if IS_ROOT:
            shutil.chown(folder, user, user)
        yield Path(folder)


@contextmanager
def running(command, log, is_up, **options):
    with log.open("ab") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )

    def has_started():
        assert process.poll() is None, log.read_text()
        return is_up()

    try:
        wait_for(has_started, command[0])
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def s3_environment(port, secret="unused"):
    """Complete, so that the client never looks for credentials or an endpoint anywhere else."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "fera",
        "AWS_SECRET_ACCESS_KEY": secret,
    }


@contextmanager
def using_s3(environment):
    """Replaces any AWS settings, here and in new processes. Yields a fresh FERA_STORAGE_URL."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    with mock.patch.dict(os.environ, others | environment, clear=True):
        yield f"s3://fera/{secrets.token_hex(6)}"


@contextmanager
def s3_server(folder):
    """SeaweedFS with a bucket named `fera`. Yields a client's environment."""
    parts = ("master", "volume", "filer", "s3")
    flags = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports, secret = dict(zip(flags, free_ports(len(flags)), strict=True)), secrets.token_hex(16)
    keys = [{"accessKey": "fera", "secretKey": secret}]
    identity = {"name": "fera", "credentials": keys, "actions": ["Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = [
        *(program("weed"), "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=."),
        *("-master.telemetry=false", "-master.raftHashicorp", "-master.volumeSizeLimitMB=256"),
        *("-volume.max=20", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock"),
        *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock"),
        *(f"-{flag}={port}" for flag, port in ports.items()),
    ]
    status = f"http://127.0.0.1:{ports['s3.port']}/status"
    with running(command, folder / "log", lambda: answers(status), cwd=folder):
        bucket = f"http://127.0.0.1:{ports['filer.port']}/buckets/fera/"
        httpx2.post(bucket, trust_env=False, timeout=60).raise_for_status()
        yield s3_environment(ports["s3.port"], secret)


class Postgres:
    """One that a test may stop, unlike the server in TEST_POSTGRES_URL."""

    def __init__(self, folder, user, password):
        self.folder, self.port = folder, free_port()
        (folder / "password").write_text(password)
        self.run(
            "initdb",
            "data",
            "--no-sync",
            "-EUTF8",
            "-Ascram-sha-256",
            "-U",
            user,
            "--pwfile=password",
        )

    def run(self, name, *arguments):
        # Debian keeps the server's programs off PATH.
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
        path = debian[-1] if debian else program(name)
        return subprocess.run(
            [path, *arguments],
            cwd=self.folder,
            env={"PGHOST": "127.0.0.1", "PGPORT": str(self.port), "PGPASSFILE": "none"}
            | {"PGPASSWORD": (self.folder / "password").read_text()},
            check=True,
            capture_output=True,
            **as_user("postgres"),
        )

    def start(self):
        options = "-c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self.run("pg_ctl", "start", "--wait", "-Ddata", "--log=log", "-o", options)

    def stop(self, mode):
        self.run("pg_ctl", "stop", "--wait", "-Ddata", "--mode", mode)


@contextmanager
def own_postgres(user, password):
    """With a database named after the user, as PostgreSQL's image makes one."""
    require(shutil.which("initdb") or Path("/usr/lib/postgresql").exists(), "PostgreSQL is absent")
    with folder_of("postgres") as folder:
        server = Postgres(folder, user, password)
        server.start()
        try:
            server.run("createdb", "-U", user, user)
            yield server
        finally:
            with suppress(subprocess.CalledProcessError):
                server.stop("immediate")
