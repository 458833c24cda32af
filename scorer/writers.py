"""Writes valid submissions, so that nobody has to get the format right by hand."""

import io
import re
import zipfile
from importlib.resources import files
from os import PathLike
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scorer.arrays import Labels, checked_confidences, checked_labels
from scorer.manifest import Manifest, check_ids
from scorer.protocol import FERA_AU, FERA_EMOTION, AuProtocol, Protocol

# Each language's file ending, and how it writes a list of words.
LANGUAGES = {"Python": ("py", '"', "[%s]"), "MATLAB": ("m", "'", "{%s}"), "R": ("R", '"', "c(%s)")}


def write_submission(
    path_or_file: str | PathLike[str] | IO[bytes],
    labels: Labels,
    confidences: Labels | None = None,
    *,
    protocol: Protocol | None = None,
) -> None:
    """Writes a zip from words, or from arrays of frames x all columns or frames x scored AUs.

    Faulty values raise `Refused` before anything is written. The same input gives the same bytes.
    """
    check_ids(tuple(labels))
    protocol = protocol or _default_for(next(iter(labels.values())))
    checked = checked_labels(protocol, labels, list(labels), {})
    scores = {}
    if confidences is not None:
        frames = {video: len(np.atleast_1d(table)) for video, table in checked.items()}
        scores = checked_confidences(protocol, confidences, frames)
    with zipfile.ZipFile(path_or_file, "w") as archive:
        for video, value in checked.items():
            _add(archive, f"{video}/{video}-{protocol.track}.dat", _label_text(value, protocol))
            if scores and isinstance(protocol, AuProtocol):
                text = _confidence_text(scores[video], protocol)
                _add(archive, f"{video}/{video}-au-scores.dat", text)


def label_file(
    video: str, labels: ArrayLike, *, protocol: Protocol | None = None
) -> tuple[str, bytes]:
    """The name and bytes of one video's clean file. Without a protocol, any word or width will do.

    >>> label_file("train_001", "joy")
    ('train_001-emotion.dat', b'joy\\n')
    """
    if protocol is None and isinstance(labels, str):
        return f"{video}-emotion.dat", f"{labels}\n".encode()
    if protocol is None:
        width = np.shape(labels)[-1]
        protocol = FERA_AU if width == len(FERA_AU.aus) else AuProtocol((1,), columns=width)
    checked = checked_labels(protocol, {video: labels}, [video], {})[video]
    return f"{video}-{protocol.track}.dat", _label_text(checked, protocol)


def sample_submission(manifest: Manifest) -> bytes:
    """A valid zip of arbitrary predictions, which depend on nothing but the manifest."""
    classes = manifest.protocol.classes
    labels: dict[str, ArrayLike] = {}
    for number, video in enumerate(manifest.videos):
        if manifest.frames is None:
            labels[video] = classes[number % len(classes)]
        else:
            spell = np.arange(manifest.frames[number]) // 8 + number
            labels[video] = np.add.outer(spell, np.arange(len(classes))) % 3 == 0
    file = io.BytesIO()
    write_submission(file, labels, protocol=manifest.protocol)
    return file.getvalue()


def examples(protocol: Protocol = FERA_AU) -> dict[str, str]:
    """Returns short scripts that write a submission for a track, by language."""
    scripts = {}
    for language, (ending, quote, brackets) in LANGUAGES.items():
        if isinstance(protocol, AuProtocol):
            name, setting, value = "au", "columns", str(protocol.columns)
        else:
            name = setting = "classes"
            value = brackets % ", ".join(quote + word + quote for word in protocol.classes)
        script = (files("scorer") / "examples" / f"{name}.{ending}").read_text("utf-8")
        scripts[language] = re.sub(rf"(?m)^({setting} \S+ )[^;\n]+", rf"\g<1>{value}", script)
    return scripts


def _default_for(labels: ArrayLike) -> Protocol:
    return FERA_EMOTION if isinstance(labels, str) else FERA_AU


def _add(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    member = zipfile.ZipInfo(name)  # dated 1980, so that the bytes do not depend on the clock
    member.external_attr = 0o100644 << 16
    archive.writestr(member, data, zipfile.ZIP_DEFLATED)


def _label_text(labels: Any, protocol: Protocol) -> bytes:
    if not isinstance(protocol, AuProtocol):
        return f"{protocol.emotions[labels]}\n".encode()
    text = np.full((len(labels), 2 * protocol.columns), ord(","), np.uint8)
    text[:, ::2] = labels + ord("0")
    text[:, -1] = ord("\n")
    return text.tobytes()


def _confidence_text(scores: NDArray[np.float64], protocol: AuProtocol) -> bytes:
    cells = ["0"] * protocol.columns
    for at, column in enumerate(protocol.scored_columns):
        cells[column] = f"{{{at}!r}}"  # the shortest text that reads back as the same float
    template = ",".join(cells) + "\n"
    return "".join(template.format(*row) for row in scores.tolist()).encode()
