"""Real servers on loopback."""

import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import httpx2
import psutil
import uvicorn

from tests.support import FERA


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return found


def answers(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(url, verify=False, trust_env=False).is_success
    return False


def fera(*arguments, environment=(), stdin="", **options):
    """Runs the installed command to its end."""
    return subprocess.run(
        [FERA, *map(str, arguments)],
        env=os.environ | dict(environment),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )


class ServerProcess:
    """`fera serve` or `fera demo`, which logs to a file."""

    def __init__(self, log, environment=(), command=(FERA, "serve"), port=None, **options):
        self.log, self.port = log, port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port)],
                env=os.environ | dict(environment),
                stdout=output,
                stderr=output,
                start_new_session=True,
                **options,
            )

    def __enter__(self):
        try:
            wait_for(self._is_up, "the server", seconds=300)  # `make demo` installs first
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        return self._holds_its_port() and answers(f"{self.url}/healthz")

    def _holds_its_port(self):
        """Another process may have taken the port since it was found free."""
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.process.pid)
            for each in (process, *process.children(recursive=True)):
                if any(held.laddr.port == self.port for held in each.net_connections()):
                    return True
        return False


@contextmanager
def serving(app, port=None, **options):
    """Serves in a thread of this process, so that the test keeps hold of the clock."""
    config = uvicorn.Config(app, port=port or free_port(), log_level="error", ws="none", **options)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        wait_for(lambda: server.started, "the server")
        yield f"http://127.0.0.1:{config.port}"
    finally:
        server.should_exit = True
        thread.join(30)
