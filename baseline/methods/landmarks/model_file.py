"""Finding the pretrained Face Landmarker, and downloading it once."""

import hashlib
import os
import sys
from pathlib import Path

from baseline.errors import BaselineError
from baseline.files import write

URL = (
    "https://storage.googleapis.com/mediapipe-models/"
    "face_landmarker/face_landmarker/float16/1/face_landmarker.task"
)
SHA256 = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff"
MOST_BYTES = 4_000_000  # The model has 3,758,596.


def find_model() -> Path:
    """Return the checked model: `FERA_FACE_MODEL` if that is set, or else the cached download."""
    if named := os.environ.get("FERA_FACE_MODEL"):
        path = Path(named).expanduser().absolute()
        remedy = f"Point it at a copy of {URL}, or unset it to have the model downloaded."
        if not path.is_file():
            raise BaselineError(f"FERA_FACE_MODEL names {path}, which is not a file. {remedy}")
        if not _is_intact(path):
            raise BaselineError(
                f"FERA_FACE_MODEL names {path}, which is damaged or another model: "
                f"its checksum differs. {remedy}"
            )
        return path
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = cache.absolute() / "fera" / "face_landmarker.task"
    if not path.is_file():
        write(path, _download())
    elif not _is_intact(path):
        raise BaselineError(
            f"The face model {path} is damaged: its checksum differs. "
            "Delete it, and the next run downloads it again."
        )
    return path


def _is_intact(path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.sha256(file.read(MOST_BYTES)).hexdigest() == SHA256


def _download() -> bytes:
    import httpx2  # It is slow to load, and needed once.

    print(f"Downloading the face model (3.8 MB) from {URL}", file=sys.stderr)
    remedy = "Try again, or fetch that file on another machine and set FERA_FACE_MODEL to its path."
    content = bytearray()
    try:
        with httpx2.stream("GET", URL, follow_redirects=True, timeout=30) as reply:
            if reply.status_code != 200:
                raise httpx2.HTTPError(f"the server answered {reply.status_code}")
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > MOST_BYTES:
                    break
    except (ValueError, OSError):
        raise BaselineError(
            "The face model could not be downloaded, since ALL_PROXY, HTTPS_PROXY or SSL_CERT_FILE "
            f"is wrong. Correct it, or fetch {URL} yourself and set FERA_FACE_MODEL to its path."
        ) from None
    except httpx2.HTTPError as error:
        raise BaselineError(
            f"The face model could not be downloaded from {URL}: {error}. {remedy}"
        ) from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise BaselineError(
            f"What came from {URL} is not the face model: its checksum differs. {remedy}"
        )
    return bytes(content)
