"""The participants' commands and curl, against a running server."""

import hashlib
import json
import shutil
import subprocess
import sys

import pytest

from fera.login import login_file
from tests.harness.data import emotions
from tests.harness.portal import BENCHMARK, OPENS
from tests.harness.servers import fera
from tests.support import CASES, program

CLEAN = CASES / "emotion" / "same" / "clean.zip"


def test_submit_checks_asks_and_is_safe_to_repeat(client):
    assert login_file().stat().st_mode & 0o077 == 0
    refused = client("submit", "emotion", CASES / "emotion/refused/unknown-word.zip", "--yes")
    assert (refused.exit_code, "anger, fear, joy" in refused.stderr) == (1, True)
    for typed in ("n\n", ""):
        asked = client("submit", "emotion", CLEAN, typed=typed)
        assert (asked.exit_code, "in the phase “Challenge”?" in asked.stderr) == (1, True)
    assert client.person.attempts_left() == 2
    assert (
        "0.556" in client("submit", "emotion", CLEAN, "--method", "[red]Mine", typed="y\n").stdout
    )
    shutil.unpack_archive(CLEAN, "folder")
    assert "Already scored" in client("submit", "emotion", "folder", "--yes").stdout
    status = client("status").stdout
    assert "1 of 2" in status
    assert "[red]Mine" in status


def test_submitting_again_does_not_enter_the_next_phase_unasked(client, contest):
    client("submit", "emotion", CLEAN, "--yes")
    client.person.api("POST", "tracks/emotion/submissions/1/withdraw")
    contest.now = BENCHMARK
    again = client("submit", "emotion", CLEAN, "--yes")
    for words in ("Already scored as submission #1 in challenge", "withdrawn", "--phase benchmark"):
        assert words in again.output
    assert client.person.attempts_left() == 2
    meant = client("submit", "emotion", CLEAN, "--yes", "--phase", "benchmark").stdout
    assert "Submission #2 in benchmark" in meant


def test_a_token_in_the_environment_wins_over_the_saved_one(client, contest, monkeypatch):
    other = contest.person("b")
    monkeypatch.setenv("FERA_TOKEN", other.token)
    client("submit", "emotion", CLEAN, "--yes")
    assert (client.person.attempts_left(), other.attempts_left()) == (2, 1)


def test_a_lost_reply_costs_one_attempt(client):
    client.line.cut = "/submissions"
    receipt = json.loads(client("submit", "emotion", CLEAN, "--yes", "--json").stdout)
    assert client.line.cut is None
    assert (receipt["attempt"], receipt["attempts_left"]) == (1, 1)


def test_download_resumes_and_checks(client, contest, tmp_path):
    whole = client.person.api("GET", "tracks/emotion/downloads/test").content
    client.line.cut = "/test"
    assert client("download", "emotion", "test").exit_code == 0
    assert (tmp_path / "fera2011-emotion-test.zip").read_bytes() == whole
    assert client.line.ranges == [None, f"bytes={len(whole) // 2}-".encode()]

    part = (
        tmp_path
        / "other"
        / f"fera2011-emotion-test.zip.{hashlib.sha256(whole).hexdigest()[:12]}.part"
    )
    part.parent.mkdir()
    part.write_bytes(b"damaged")
    assert "does not match" in client("download", "emotion", "test", "--out", "other").stderr
    contest.now = OPENS
    assert "is released at" in client("download", "--out", "other").stdout
    assert sorted(path.name for path in part.parent.iterdir()) == [
        "fera2011-au-train.zip",
        "fera2011-emotion-train.zip",
    ]


def test_leaderboard_once_it_is_public(client, contest):
    client.person.scored(emotions(0))
    assert "hidden" in client("leaderboard").stderr
    contest.organiser().do("/admin/c/fera2011/phases/challenge/leaderboard?public=true")
    assert "1.0000" in client("leaderboard").stdout
    assert (
        json.loads(client("leaderboard", "emotion", "--json").stdout)["entries"][0]["name"] == "a"
    )


def test_curl_finishes_a_cut_download(client, contest, tmp_path):
    address = f"{client.url}/api/v1/challenges/fera2011/tracks/emotion/downloads/test"
    header = f"Authorization: Bearer {client.person.token}"
    curl = [program("curl"), "-sf", "-C", "-", "-H", header, "-o", "test.zip", address]
    offer = client.person.api("GET", "status").json()["tracks"][1]["downloads"][1]
    client.line.cut = "/test"
    assert subprocess.run(curl).returncode != 0
    assert (tmp_path / "test.zip").stat().st_size == offer["size"] // 2
    subprocess.run(curl, check=True)
    assert hashlib.sha256((tmp_path / "test.zip").read_bytes()).hexdigest() == offer["sha256"]
    assert offer["sha256"] in client.person.text("/c/fera2011/dashboard")
    assert "fera2011-emotion-test.zip (in part)" in contest.organiser().text("/admin/audit")


@pytest.mark.parametrize(
    ("headers", "status", "part"),
    [
        ({"Range": "bytes=-10"}, 206, slice(-10, None)),
        ({"Range": "bytes=5-999999999"}, 206, slice(5, None)),
        ({"Range": "bytes=5-", "If-Range": '"older"'}, 200, slice(None)),
        ({"Range": "bytes=0-1,5-6"}, 200, slice(None)),
        ({"Range": "bytes=999999999-"}, 416, None),
    ],
)
def test_ranges(portal, headers, status, part):
    person, path = portal.person("a"), "tracks/emotion/downloads/test"
    reply = person.api("GET", path, headers=headers)
    assert reply.status_code == status
    assert part is None or reply.content == person.api("GET", path).content[part]


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["download"], ["submit", "au", "."]])
def test_help_and_client_load_no_web_or_video_library(arguments):
    script = (
        "import sys; from app.cli.main import cli\n"
        f"try: cli({arguments})\n"
        "except SystemExit: print(*sys.modules)"
    )
    environment = {"XDG_CONFIG_HOME": "/nonexistent", "HOME": "/nonexistent"}
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment
    )
    loaded = set(run.stdout.split())
    assert "typer" in loaded
    assert not loaded & {
        "fastapi",
        "starlette",
        "sqlalchemy",
        "uvicorn",
        "av",
        "cv2",
        "numba",
        "sklearn",
    }


def test_login_says_what_is_wrong_with_the_address_or_token(client):
    token, bare = client.person.token, client.url.removeprefix("http://")
    for url, typed, words in (
        (bare, token, "https:// or http://"),
        (f"https://{bare}", token, "has no TLS"),
        (client.url, token[:-1], "incomplete or revoked"),
        (f"{client.url}/c/fera2011/dashboard", token, "Logged in"),
    ):
        assert words in client("login", url, "--token", typed).output


def test_checking_needs_nothing_but_the_client(client):
    client("download", "emotion", "--out", "d")
    offline = client("check", "emotion", "--manifest", "d/manifest-emotion.json", "--pred", CLEAN)
    online = client("submit", "emotion", CLEAN, "--check", "--yes")
    assert (offline.exit_code, online.stdout) == (0, offline.stdout)
    assert client.person.attempts_left() == 2
    assert "fera2011-emotion-test.zip" in client("submit", "emotion", "d", "--yes").stderr


def test_predictions_for_one_test_set_are_not_sent_for_the_next(client, contest):
    shutil.copytree(contest.dataset / "emotion/test", contest.dataset / "emotion/test-second")
    file = contest.dataset / "challenge.toml"
    file.write_text(file.read_text() + 'test_set = "second"')
    contest.load(folder=contest.dataset)
    client("submit", "emotion", CLEAN, "--yes")
    contest.now = BENCHMARK
    assert "Already scored" in client("submit", "emotion", CLEAN, "--yes").stdout
    assert "other test videos" in client("submit", "emotion", CLEAN, "--check").stdout


def test_download_unpacks_only_when_asked(client, tmp_path):
    client("download", "emotion", "train")
    assert not (tmp_path / "emotion").exists()
    client("download", "emotion", "train", "--unpack")
    assert (tmp_path / "emotion/train/train_001/train_001.avi").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("download", "pain"), "Its tracks: au, emotion."),
        (("leaderboard", "pain"), "Its tracks: au, emotion."),
        (("download", "au", "tset"), "It has: train"),
        (("submit", "emotion", CLEAN, "--phase", "x"), "Its phases: challenge, benchmark."),
        (("submit", "emotion", CLEAN, "--yes", "--paper-url", "x"), "paper_url"),
    ],
)
def test_a_wrong_name_is_met_with_the_right_ones(client, arguments, words):
    refused = client(*arguments)
    assert (refused.exit_code, words in refused.stderr) == (1, True), refused.output


@pytest.mark.parametrize(
    ("options", "typed", "left"),
    [
        (["--yes"], "y\n", 2),
        ([], "n\n", 2),
        ([], "y\nn\n", 2),
        ([], "y\ny\n", 1),
        (["--yes", "--accept-suspicions"], "", 1),
    ],
)
def test_yes_does_not_accept_suspicions(client, options, typed, left):
    done = client(
        "submit", "au", CASES / "reported/au-shifted-with-noise.zip", *options, typed=typed
    )
    assert "shifted left" in done.stdout
    assert (done.exit_code, client.person.attempts_left("au")) == (left - 1, left)


@pytest.mark.parametrize("command", ["leaderboard", "status"])
def test_any_name_can_be_written_under_a_windows_code_page(client, contest, command):
    contest.organiser().do("/admin/c/fera2011/phases/challenge/leaderboard?public=true")
    client.person.scored(emotions(1), data={"method": "β 清华"})
    ran = fera(command, environment={"PYTHONIOENCODING": "cp1252"}, encoding="cp1252")
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "\\u6e05" in ran.stdout
