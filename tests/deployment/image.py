"""Follows the Dockerfile without Docker: the same steps, under a folder, never as root."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from string import Template

from tests.deployment.services import IS_ROOT, as_user
from tests.support import ROOT, require

DOCKERFILE = re.sub(r"^#.*\n|\\\n", "", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE)
STEPS = [line.split(maxsplit=1) for line in DOCKERFILE.splitlines() if line]
USER = int(dict(STEPS)["USER"].partition(":")[0])
_SYSTEM_PATH = "/usr/bin:/bin"


def copy_build_context(target):
    """What .dockerignore lets in, which is also all that a wheel is built from."""
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    target.mkdir(parents=True)
    for path in (ROOT / rule[1:] for rule in rules if rule.startswith("!")):
        if path.is_dir():
            shutil.copytree(path, target / path.name, ignore=shutil.ignore_patterns("__pycache__"))
        elif path.exists():
            shutil.copy(path, target)
    return target


class Image:
    """The system's Python stands in for the base image's."""

    def __init__(self, root):
        probe = f"PATH={_SYSTEM_PATH} python3 -c 'import ensurepip, tomllib'"
        require(not subprocess.run(probe, shell=True).returncode, "python3-venv is not installed")
        self.root, self.folder = root, root
        self.environment = {"PATH": _SYSTEM_PATH, "HOME": "/nonexistent"}
        for instruction, text in STEPS:
            self._follow(instruction, self.native(text))

    def native(self, text):
        text = re.sub(r"/opt/fera|/var/lib/fera", lambda path: f"{self.root}{path[0]}", text)
        return text if IS_ROOT else _with_own_ids(text)

    def options(self, environment=()):
        """For a subprocess, as in the container."""
        return {"env": self.environment | dict(environment), "cwd": self.folder, **as_user(USER)}

    def _follow(self, instruction, text):
        if instruction == "COPY":
            source, target = text.split()
            assert source == "."
            copy_build_context(Path(target))
            if IS_ROOT:
                shutil.chown(Path(target).parent, USER, USER)
        elif instruction == "RUN":
            # How this machine reaches PyPI. Compiling ahead only takes time.
            pip = {k: v for k, v in os.environ.items() if re.match(r"(?i)pip_|.*_proxy$", k)}
            options = self.options(pip | {"PIP_COMPILE": "0"})
            step = subprocess.run(text, shell=True, capture_output=True, text=True, **options)
            assert step.returncode == 0, step.stdout + step.stderr
        elif instruction == "ENV":
            filled = Template(text).substitute(self.environment)
            self.environment |= dict(pair.split("=") for pair in filled.split())
        elif instruction == "WORKDIR":
            self.folder = Path(text)
        elif instruction == "HEALTHCHECK":
            self.health_check = json.loads(text.partition("CMD")[2])
        elif instruction == "CMD":
            self.command = json.loads(text)
        else:
            assert instruction in ("FROM", "USER", "VOLUME", "EXPOSE"), instruction


def _with_own_ids(text):
    text = text.replace(f"--owner {USER}", f"--owner {os.getuid()}")
    return text.replace(f"--group {USER}", f"--group {os.getgid()}")
