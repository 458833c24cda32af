"""`fera serve` and `fera demo`."""

import errno
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.installation import fail, installation

if TYPE_CHECKING:
    from fastapi import FastAPI

commands = typer.Typer()
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
_SERVER: dict[str, Any] = {
    "access_log": False,
    # Notes when each request arrives, which is the instant that counts for a deadline.
    "http": "app.web.http.arrival:TimedProtocol",
    "log_level": "warning",
    "server_header": False,
    # Longer than a proxy keeps an idle connection, or it may reuse one just as we close it.
    "timeout_keep_alive": 620,
    "timeout_graceful_shutdown": 25,
    # Long enough for a worker to start. A worker that dies during a health check is replaced only
    # after this time.
    "timeout_worker_healthcheck": 15,
    "ws": "none",
}


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int, typer.Option(min=1, help="The number of processes.")] = 1,
) -> None:
    """Run the portal. Its data lies in FERA_DATA_DIR, by default ./fera-data."""
    import uvicorn

    from app.accounts.management import has_admin

    _require_free(host, port)
    if not os.environ.get("FERA_PUBLIC_URL"):
        os.environ["FERA_PUBLIC_URL"] = f"http://127.0.0.1:{port}"
        if host not in ("127.0.0.1", "localhost", "::1"):
            typer.echo("Set FERA_PUBLIC_URL: links in mail will name 127.0.0.1.", err=True)
    with installation() as db:
        settings = db.site.settings
        typer.echo(f"Serving {settings.data_dir.absolute()} at {settings.public_url}", err=True)
        if not has_admin(db):
            typer.echo("No administrator yet. Run: fera admin user add EMAIL --admin", err=True)
        if settings.smtp_url and not settings.mail_from:
            typer.echo(f"Set FERA_MAIL_FROM: mail will come from {settings.sender}.", err=True)
    _exit_on_termination()
    with _shared_metrics() if workers > 1 else nullcontext():
        uvicorn.run(
            f"{__name__}:worker",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            proxy_headers=bool(settings.trusted_proxies),
            forwarded_allow_ips=settings.trusted_proxies,
            **_SERVER,
        )


def worker() -> "FastAPI":
    """Makes the application, in a process that stops with its parent and so frees the port."""
    import multiprocessing

    from app.web.application import worker_app

    if parent := multiprocessing.parent_process():

        def stop_with_parent() -> None:
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=stop_with_parent, daemon=True).start()
    return worker_app()


@contextmanager
def _shared_metrics() -> Iterator[None]:
    """Gives workers a folder for metrics, in memory since a full disk would kill them."""
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=in_memory, prefix="fera-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield


@commands.command()
def demo(port: Port = 8000) -> None:
    """Run a throwaway portal with a made-up challenge. It touches no real installation."""
    import structlog
    import uvicorn

    from app.demo.build import build_demo
    from app.web.application import create_app

    _require_free("127.0.0.1", port)
    for name in [name for name in os.environ if name.upper().startswith("FERA_")]:
        del os.environ[name]
    _exit_on_termination()
    with tempfile.TemporaryDirectory(prefix="fera-demo-") as folder:
        site, welcome = build_demo(Path(folder), f"http://127.0.0.1:{port}")
        typer.echo(welcome)
        structlog.configure(wrapper_class=structlog.make_filtering_bound_logger("error"))
        uvicorn.run(create_app(site), port=port, proxy_headers=False, **_SERVER)


def _require_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            fail(f"Port {port} is in use. Choose another with --port.")
        fail(f"Cannot listen on {host}: {error.strerror}")


def _exit_on_termination() -> None:
    """Exits in good order when uvicorn, having finished its requests, raises the signal again."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
