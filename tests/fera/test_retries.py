"""One policy for trying again, whatever the call."""

import pytest
from fastapi import Response

import fera
from tests.harness.servers import free_port
from tests.support import CASES

CLEAN = CASES / "emotion" / "same" / "clean.zip"
CALLS = {
    "status": lambda portal: portal.status(),
    "train": lambda portal: portal.download("data", "emotion", "train"),
    "submissions": lambda portal: portal.submit("emotion", CLEAN),
}


def busy(status, retry_after=None):
    return Response("<h1>Busy</h1>", status, {"Retry-After": retry_after} if retry_after else {})


@pytest.mark.parametrize("call", CALLS)
def test_a_busy_portal_is_given_the_time_it_asks_for(server, remote, pauses, call):
    date = "Thu, 01 Jan 1970 00:00:40 GMT"
    server.line.answers[call] = [busy(502), busy(429, "17"), busy(503, date)]
    CALLS[call](remote)
    assert pauses == [0.5, 17, 40]


@pytest.mark.parametrize("call", CALLS)
def test_trying_comes_to_an_end(server, remote, pauses, call):
    server.line.answers[call] = [busy(503, "soon")] * 4 + [busy(429, "3600")]
    with pytest.raises(fera.PortalError, match="Try again later"):
        CALLS[call](remote)
    with pytest.raises(fera.PortalError, match="Try again in 3600 s") as raised:
        CALLS[call](remote)
    assert (pauses, raised.value.status) == ([0.5, 2, 5], 429)


def test_a_download_goes_on_for_as_long_as_it_gets_further(server, remote, pauses):
    whole = server.person.api("GET", "tracks/emotion/downloads/train").content

    def one_byte(at):
        async def answer(scope, receive, send):
            await send({"type": "http.response.start", "status": 206})
            await send(
                {"type": "http.response.body", "body": whole[at : at + 1], "more_body": True}
            )

        return answer

    server.line.answers["train"] = [one_byte(at) for at in range(6)]
    assert CALLS["train"](remote).files[0].read_bytes() == whole
    assert pauses == [0.5] * 6


def test_a_lost_reply_still_gives_a_new_receipt(server, remote):
    server.line.cut = "/submissions"
    receipt = remote.submit("emotion", CLEAN)
    assert (server.line.cut, receipt.is_new, receipt.attempts_left) == (None, True, 1)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Response("<h1>Welcome</h1>"), "not as a FERA portal"),
        (Response("[]", 404), "not as a FERA portal"),
        (Response("", 308, {"Location": "https://fera.example"}), "to https://fera.example"),
    ],
)
def test_another_server_is_not_tried_again(server, remote, pauses, answer, words):
    server.line.answers["status"] = [answer]
    with pytest.raises(fera.PortalError, match=words):
        remote.status()
    assert pauses == []


def test_a_portal_that_is_down(pauses):
    with pytest.raises(fera.PortalError, match="does not answer"):
        fera.connect(f"http://127.0.0.1:{free_port()}", "token")
    assert pauses == [0.5, 2, 5]
