"""Participants' commands: thin calls to the `fera` package."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fera
from app.cli.installation import fail
from app.cli.scoring import JsonOption

if TYPE_CHECKING:
    from fera.status import Round
    from fera.submitting import Draft

commands = typer.Typer()
Challenge = Annotated[str, typer.Option(help="The challenge's short name, if there are several.")]
Phase = Annotated[str, typer.Option(help="A phase's short name. Default: the current one.")]
Track = Annotated[str, typer.Argument(help="A track's short name, as `fera status` shows it.")]
AnyTrack = Annotated[str | None, typer.Argument(help="A track's short name. Default: all.")]


@contextmanager
def _reporting() -> Iterator[None]:
    from fera.display import plain

    try:
        yield
    except (fera.PortalError, OSError) as error:
        fail(plain(error))


@contextmanager
def _portal(challenge: str) -> Iterator["fera.Portal"]:
    from fera.login import find_login

    with _reporting(), fera.Portal(find_login(challenge=challenge)) as portal:
        yield portal


@commands.command()
def login(
    url: Annotated[str, typer.Argument(help="The portal's address.")],
    token: Annotated[str, typer.Option(help="Your API token. Without it, you are asked.")] = "",
    challenge: Challenge = "",
) -> None:
    """Remember a portal and your API token."""
    from fera.display import plain
    from fera.login import Login, login_file, root_of

    with _reporting():
        url = root_of(url)
        token = token or typer.prompt(f"API token (from {url}/account)", hide_input=True)
        new = Login(url, token.strip(), challenge)
        with fera.Portal(new, retries=False) as portal:
            email = portal.account()
        new.save()
    typer.echo(f"Logged in as {plain(email)}. The token is kept in {login_file()}.")


@commands.command()
def download(
    track: AnyTrack = None,
    split: Annotated[
        str | None,
        typer.Argument(help="train, val or test. Default: all that is released."),
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to save in.")] = Path(),
    extra: Annotated[str | None, typer.Option(help="Fetch only this extra file.")] = None,
    unpack: Annotated[bool, typer.Option("--unpack", help="Unpack the zips there.")] = False,
    challenge: Challenge = "",
    phase: Phase = "",
) -> None:
    """Download data, manifests and extra files. An interrupted download resumes."""
    with _portal(challenge) as portal:
        print(portal.download(out, track, split, extra=extra, phase=phase, unpack=unpack))


@commands.command()
def submit(
    track: Track,
    pred: Annotated[Path, typer.Argument(exists=True, help="An archive, a folder or a file.")],
    method: Annotated[str, typer.Option(help="The name shown on the leaderboard.")] = "",
    description: Annotated[str, typer.Option(help="How the method works.")] = "",
    paper_url: Annotated[str, typer.Option(help="A link to your paper.")] = "",
    code_url: Annotated[str, typer.Option(help="A link to your code.")] = "",
    training_data: Annotated[str, typer.Option(help="Other data that you trained on.")] = "",
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Spend an attempt without asking.")
    ] = False,
    accept_suspicions: Annotated[
        bool, typer.Option("--accept-suspicions", help="Go on even if the file looks like a slip.")
    ] = False,
    accept_unranked: Annotated[
        bool, typer.Option("--accept-unranked", help="Go on even if the entry cannot rank.")
    ] = False,
    only_check: Annotated[bool, typer.Option("--check", help="Stop after the free check.")] = False,
    challenge: Challenge = "",
    phase: Phase = "",
    as_json: JsonOption = False,
) -> None:
    """Check predictions, ask, then spend an attempt on them. Running it again is safe."""
    import scorer
    from fera.display import plain
    from scorer import terminal

    try:
        with _portal(challenge) as portal, portal.draft(track, pred, phase=phase) as draft:
            summary = draft.check.to_dict()
            if only_check and as_json:
                _print_json(summary)
            elif only_check or draft.is_new:
                with redirect_stdout(sys.stderr if as_json else sys.stdout):
                    terminal.print_summary(summary)
            if only_check:
                return
            if draft.is_new:
                _ask_before_spending(draft, yes, accept_suspicions)
            elif draft.phase != draft.round.phase:
                hint = f"To enter these again, add --phase {draft.round.phase}."
                typer.echo(plain(hint), err=True)
            receipt = draft.submit(
                accept_suspicions=bool(draft.check.suspicions),
                accept_unranked=accept_unranked,
                method=method,
                description=description,
                paper_url=paper_url,
                code_url=code_url,
                training_data=training_data,
            )
    except scorer.Refused as refusal:
        with redirect_stdout(sys.stderr):
            terminal.print_problems(refusal.to_dict()["problems"])
        fail("Nothing was submitted.")
    if as_json:
        _print_json(receipt.to_dict())
    else:
        print(receipt)


def _phase_of(round_: "Round") -> str:
    return f"the phase “{round_.phase_name or round_.phase}”"


def _ask_before_spending(draft: "Draft", yes: bool, accept_suspicions: bool) -> None:
    """Ends the command unless the user accepts the suspicions, if any, and the cost."""
    from fera.display import plain

    if draft.check.suspicions and not accept_suspicions:
        question = "This looks like a slip. Is the file as you meant it?"
        if yes or not typer.confirm(question, err=True):
            fail("Nothing was submitted. If the file is right, add --accept-suspicions.")
    left = draft.round.attempts_left
    question = plain(f"Spend 1 of your {left} remaining attempts in {_phase_of(draft.round)}?")
    if left and not yes and not typer.confirm(question, err=True):
        fail("Nothing was submitted.")


@commands.command()
def status(challenge: Challenge = "", as_json: JsonOption = False) -> None:
    """Show your next step, attempts left and submissions."""
    with _portal(challenge) as portal:
        found = portal.status()
    if as_json:
        _print_json(found.to_dict())
    else:
        print(found)


@commands.command()
def leaderboard(
    track: AnyTrack = None,
    top: Annotated[int, typer.Option(min=1, max=5000, help="How many entries to show.")] = 50,
    part: Annotated[str, typer.Option(help="public or private, if the test set has parts.")] = "",
    challenge: Challenge = "",
    phase: Phase = "",
    as_json: JsonOption = False,
) -> None:
    """Show the leaderboard, once it is public."""
    from fera.display import plain

    with _portal(challenge) as portal:
        tracks, opened = [track or ""], set()
        if portal.has_token or not track:
            found = portal.status()
            tracks = sorted(each.track for each in found.select(track, phase))
            opened = {each.phase for each in found.rounds if each.state != "upcoming"}
        boards = [portal.leaderboard(name, phase=phase, top=top, part=part) for name in tracks]
    if as_json:
        documents = {board.track: board.to_dict() for board in boards}
        _print_json(documents[track] if track else documents)
        return
    print(*boards, sep="\n")
    for other in sorted(opened - {board.phase for board in boards}):
        print(f"See also: --phase {plain(other)}")


@commands.command()
def choose(
    submission: Annotated[int, typer.Argument(help="Its id, as `fera status` shows it.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take the choice back.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    challenge: Challenge = "",
    as_json: JsonOption = False,
) -> None:
    """Choose an entry for the private part. Only two of your entries are scored on it."""
    with _portal(challenge) as portal:
        round_ = portal.status().round_of(submission)
        if round_.choices_left and not (round_.closes_at or undo or yes):
            question = (
                f"Score #{submission} on the private part now, and spend 1 of your "
                f"{round_.choices_left} remaining choices? This cannot be undone."
            )
            if not typer.confirm(question, err=True):
                fail("Nothing was chosen.")
        receipt = portal.unchoose(submission) if undo else portal.choose(submission, for_good=True)
    if as_json:
        _print_json(receipt.to_dict())
    else:
        print(f"#{receipt.id}: {receipt.choice_in_words}")


@commands.command("give-up")
def give_up(
    track: Track,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. Needs --phase.")] = False,
    challenge: Challenge = "",
    phase: Phase = "",
    as_json: JsonOption = False,
) -> None:
    """Get a test set's full analysis. This gives up your remaining ranked attempts on it."""
    from fera.display import plain

    if yes and not phase:
        raise typer.BadParameter("name the phase as well, with --phase.", param_hint="--yes")
    with _portal(challenge) as portal:
        (chosen,) = portal.status().select(track, phase)
        question = (
            f"Give up all ranked attempts on the test set of {track} in {_phase_of(chosen)}, "
            "also your teammates' and in later phases that use it? This cannot be undone."
        )
        if chosen.has_private_part:
            question = (
                f"Show the full analysis of the public part of {track}? It costs no rank in "
                f"{_phase_of(chosen)}, but you can take no new rank in a phase "
                "that uses the whole of this test set."
            )
        if not yes and not typer.confirm(plain(question), err=True):
            fail("Nothing was given up.")
        receipts = portal.give_up(track, phase=chosen.phase, for_good=True)
    if as_json:
        _print_json({"submissions": [receipt.to_dict() for receipt in receipts]})
        return
    for receipt in receipts:
        print(receipt)


def _print_json(document: object) -> None:
    typer.echo(json.dumps(document, indent=2))
