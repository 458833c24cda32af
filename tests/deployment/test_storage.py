"""Both stores keep the same promises, the bucket against a real S3 server."""

import hashlib
import random
import subprocess
import tempfile
from itertools import chain

import av
import numpy as np
import pytest

from app.core.chunks import chunks_of
from app.core.storage import FolderStore, open_store
from tests.deployment.remote import at, environment_of, events_in, installed, serve
from tests.deployment.services import s3_environment, using_s3
from tests.harness.data import emotions, enlarged, write_dataset
from tests.harness.servers import fera, free_port
from tests.support import program

MIB = 2**20


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.slow)])
def url(request):
    return request.getfixturevalue("storage_url") if request.param == "s3" else None


@pytest.fixture
def store(url, tmp_path):
    return open_store(url, tmp_path / "files")


def read(store, key, span=None):
    return b"".join(store.read(key, span))


def test_put_read_and_delete(store):
    store.put("a", [b"0123", b"", memoryview(b"456789")])
    store.put("empty", [])
    assert (read(store, "a"), read(store, "empty")) == (b"0123456789", b"")
    assert read(store, "a", range(3, 7)) == b"3456"
    assert read(store, "a", range(9, 10)) == b"9"
    assert sorted(store.keys()) == ["a", "empty"]
    store.delete("a")
    store.delete("a")
    for span in (None, range(2)):
        with pytest.raises(FileNotFoundError):
            read(store, "a", span)


def test_a_file_of_several_parts(store):
    content = random.Random(1).randbytes(19 * MIB + 5)
    with tempfile.SpooledTemporaryFile(MIB) as upload:
        upload.write(content)
        store.put("large", chain([b""], map(memoryview, chunks_of(upload))))
    assert read(store, "large") == content
    assert read(store, "large", range(MIB + 1, 18 * MIB)) == content[MIB + 1 : 18 * MIB]
    assert max(map(len, store.read("large"))) <= 8 * MIB


def test_a_file_cut_short_is_a_fault(store):
    store.put("a", [b"0123"])
    with pytest.raises(OSError, match=r"shorter than on record|S3 storage"):
        read(store, "a", range(10))


def test_a_key_in_use_keeps_its_file(tmp_path):
    store = FolderStore(tmp_path)
    store.put("a", [b"first"])
    with pytest.raises(FileExistsError):
        store.put("a", [b"second"])
    assert read(store, "a") == b"first"


def write_noise(path, frames):
    """Writes a video of a mebibyte a frame, which no zip can shrink."""
    pictures = np.random.default_rng(2).integers(0, 256, (frames, 1024, 1024), np.uint8)
    with av.open(path, "w") as container:
        stream = container.add_stream("rawvideo", rate=25, width=1024, height=1024, pix_fmt="gray")
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))


@pytest.mark.slow
def test_a_cut_download_is_resumed(tmp_path, url):
    dataset = write_dataset(tmp_path / "dataset")
    write_noise(dataset / "emotion/train/train_001/train_001.avi", frames=11)
    with (
        installed(tmp_path, storage_url=url) as portal,
        serve(portal.load(folder=dataset)) as server,
    ):
        person, target = at(server.url, portal.person("a")), tmp_path / "train.zip"
        address = f"{server.url}/api/v1/challenges/fera2011/tracks/emotion/downloads/train"
        token = f"Bearer {person.token}"
        with person.http.stream("GET", address, headers={"Authorization": token}) as reply:
            target.write_bytes(next(reply.iter_bytes(2 * MIB + 3)))
        curl = [program("curl"), "-fsS", "--noproxy", "*", "-C", "-", "-w", "%{http_code}"]
        curl += ["-H", f"Authorization: {token}", "-o", target, address]
        assert subprocess.check_output(curl) == b"206"
        tracks = person.api("GET", "status").json()["tracks"]
    published = {offer["name"]: offer["sha256"] for each in tracks for offer in each["downloads"]}
    sha256 = hashlib.sha256(target.read_bytes()).hexdigest()
    assert sha256 == published["fera2011-emotion-train.zip"]


def test_wrong_keys_are_reported(s3, tmp_path):
    with using_s3(s3 | {"AWS_SECRET_ACCESS_KEY": "mistyped"}) as url:
        store = open_store(url, tmp_path)
    with pytest.raises(OSError, match="S3 storage cannot be used") as caught:
        store.put("a", [b"1"])
    assert "mistyped" not in str(caught.value)


def test_while_s3_is_down_uploads_cost_nothing_and_pages_stay_up(tmp_path, storage_url):
    down = s3_environment(free_port())
    with installed(tmp_path, storage_url=storage_url) as portal:
        person = portal.load().person("a")
        person.scored(emotions(5))
        with serve(portal, **down) as server:
            person = at(server.url, person)
            for reply in (
                person.submit(enlarged(emotions(1))),
                person.api("GET", "tracks/emotion/downloads/train"),
            ):
                assert (reply.status_code, reply.headers["retry-after"]) == (503, "5")
            assert (person.attempts_left(), person.ranking()) == (1, [(1, "a")])
    reasons = [event["reason"] for event in events_in(server.log) if event["level"] == "error"]
    assert [reason.partition(":")[0] for reason in reasons] == ["The S3 storage cannot be used"] * 2
    verified = fera("admin", "verify", environment=environment_of(portal) | down)
    assert verified.returncode == 1
    assert verified.stderr.startswith("The S3 storage cannot be used")
    assert verified.stderr.count("\n") == 1
