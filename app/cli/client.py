"""Participants' commands, which talk to a running portal."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.installation import fail
from app.cli.scoring import JsonOption, Track, TrackArgument

if TYPE_CHECKING:
    from app.client.connection import Portal

commands = typer.Typer()
Challenge = Annotated[str, typer.Option(help="The challenge's short name, if there are several.")]
Phase = Annotated[str, typer.Option(help="A phase's short name. Default: the current one.")]


class Split(StrEnum):
    train = "train"
    test = "test"


@contextmanager
def _reporting() -> Iterator[None]:
    from app.client.connection import ClientError
    from app.client.printing import plain

    try:
        yield
    except ClientError as error:
        listed = [f"- {plain(problem['message'])}" for problem in error.problems or ()]
        fail("\n".join([plain(error), *listed]))
    except OSError as error:
        fail(str(error))


@contextmanager
def _portal(challenge: str) -> Iterator["Portal"]:
    from app.client.connection import Login, Portal

    with _reporting():
        yield Portal(Login.load(), challenge)


def _tracks(portal: "Portal", track: Track | None, phase: str) -> list[dict[str, Any]]:
    status = portal.status()
    if status["eula"] != "approved":
        fail(f"{status['next_step']} See {portal.url}/c/{portal.challenge}/eula")
    found = [
        each
        for each in status["tracks"]
        if track in (None, each["track"])
        and (each["phase"] == phase if phase else each["is_current"])
    ]
    return found or fail("This challenge has no such track or phase. See `fera status`.")


@commands.command()
def login(
    url: Annotated[str, typer.Argument(help="The portal's address.")],
    token: Annotated[str, typer.Option(help="Asked for if left out.")] = "",
    challenge: Challenge = "",
) -> None:
    """Remember a portal and your API token."""
    from app.client.connection import Login, Portal, root_of
    from app.client.printing import plain

    with _reporting():
        url = root_of(url)
        token = token or typer.prompt(f"API token (from {url}/account)", hide_input=True)
        new = Login(url, token.strip(), challenge)
        me = Portal(new, is_patient=False).call("GET", "/me")
        if challenge and challenge not in [each["slug"] for each in me["challenges"]]:
            fail("The portal has no such challenge.")
        new.save()
    typer.echo(f"Logged in as {plain(me['email'])}. The token is kept in {new.path()}.")


@commands.command()
def download(
    track: Annotated[Track | None, typer.Argument(help="Default: both.")] = None,
    split: Annotated[Split | None, typer.Argument(help="Default: all that is released.")] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to save in.")] = Path(),
    challenge: Challenge = "",
    phase: Phase = "",
) -> None:
    """Download the data and manifests. A cut download resumes, and its SHA-256 is checked."""
    from app.client.downloading import fetch, fetch_manifest
    from app.client.printing import plain, readable

    with _portal(challenge) as portal:
        wanted = [
            (each, offer)
            for each in _tracks(portal, track, phase)
            for offer in each["downloads"]
            if split in (None, offer["split"])
        ]
        for each, offer in wanted:
            if offer["sha256"]:
                typer.echo(f"{fetch(portal, each, offer, out)}: SHA-256 matches")
                if offer["split"] == "test":
                    typer.echo(f"{fetch_manifest(portal, each, out)}: for `fera check`")
            else:
                typer.echo(
                    f"{plain(offer['name'])} is released at {readable(offer['released_at'])}"
                )
        if not any(offer["sha256"] for _, offer in wanted):
            fail("Nothing is released yet." if wanted else "The portal holds no such files.")


@commands.command()
def submit(
    track: TrackArgument,
    pred: Annotated[Path, typer.Argument(exists=True, help="An archive, a folder or a file.")],
    method: Annotated[str, typer.Option(help="The name shown on the leaderboard.")] = "",
    description: Annotated[str, typer.Option(help="How the method works.")] = "",
    paper_url: Annotated[str, typer.Option(help="A link to your paper.")] = "",
    training_data: Annotated[str, typer.Option(help="Other data used; AU track only.")] = "",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Spend an attempt unasked.")] = False,
    only_check: Annotated[bool, typer.Option("--check", help="Stop after the free check.")] = False,
    challenge: Challenge = "",
    phase: Phase = "",
    as_json: JsonOption = False,
) -> None:
    """Check predictions, ask, then spend an attempt on them. Running it again is safe."""
    from app.client.packing import as_upload
    from app.client.printing import print_receipt, print_summary

    with _portal(challenge) as portal, as_upload(pred) as upload:
        (place,) = _tracks(portal, track, phase)
        # Naming the phase keeps a slow answer from landing in the next one.
        sending: dict[str, Any] = {"params": {"phase": place["phase"]}, "files": {"file": upload}}
        summary = portal.call("POST", portal.track_path(track, "check"), **sending)
        if only_check:
            typer.echo(json.dumps(summary, indent=2)) if as_json else print_summary(summary)
            return
        scored_in = [each["phase"] for each in summary["scored_before"]]
        if scored_in and not phase and place["phase"] not in scored_in:
            sending["params"]["phase"] = scored_in[-1]
            typer.echo(f"To enter these again, add --phase {place['phase']}.", err=True)
        elif place["phase"] not in scored_in:
            with redirect_stdout(sys.stderr if as_json else sys.stdout):
                print_summary(summary)
            left = place["attempts_left"]
            question = f"Spend 1 of your {left} remaining attempts in {place['phase']}?"
            if left and not yes and not typer.confirm(question, err=True):
                fail("Nothing was submitted.")
        details = {"method": method, "description": description, "paper_url": paper_url}
        sending["data"] = details | {"training_data": training_data}
        status, receipt = portal.reply("POST", portal.track_path(track, "submissions"), **sending)
    if as_json:
        typer.echo(json.dumps(receipt, indent=2))
    else:
        print_receipt(receipt, status == 201, portal.url)


@commands.command()
def status(challenge: Challenge = "", as_json: JsonOption = False) -> None:
    """Show your next step, attempts left and submissions."""
    from app.client.printing import print_status

    with _portal(challenge) as portal:
        found = portal.status()
    typer.echo(json.dumps(found, indent=2)) if as_json else print_status(found)


@commands.command()
def leaderboard(
    track: Annotated[Track | None, typer.Argument(help="Default: both.")] = None,
    top: Annotated[int, typer.Option(min=1, max=5000, help="How many entries to show.")] = 50,
    challenge: Challenge = "",
    phase: Phase = "",
    as_json: JsonOption = False,
) -> None:
    """Show the leaderboard, once it is public."""
    from app.client.printing import print_leaderboard

    with _portal(challenge) as portal:
        rounds = portal.status()["tracks"] if portal.has_token or not track else []
        kinds = [track.value] if track else sorted({each["track"] for each in rounds})
        query = {"limit": top} | ({"phase": phase} if phase else {})
        boards = {
            kind: portal.call("GET", portal.track_path(kind, "leaderboard"), params=query)
            for kind in kinds
        }
    if as_json:
        typer.echo(json.dumps(boards[track] if track else boards, indent=2))
        return
    for kind, board in boards.items():
        typer.echo(f"{kind}, {board['phase']}{', final' * board['is_final']}")
        print_leaderboard(board)
    opened = {each["phase"] for each in rounds if each["state"] != "upcoming"}
    for other in sorted(opened - {board["phase"] for board in boards.values()}):
        typer.echo(f"See also: --phase {other}")
