"""The portal's replies as tables. Names are other people's text, so nothing in them is obeyed."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def plain(value: object) -> str:
    return "".join(character if character.isprintable() else " " for character in str(value))


def readable(instant: str) -> str:
    return f"{plain(instant)[:19].replace('T', ' ')} UTC"


def print_summary(summary: dict[str, Any]) -> None:
    from scorer import terminal

    terminal.print_summary(summary | {"warnings": list(map(plain, summary["warnings"]))})


def print_receipt(receipt: dict[str, Any], is_new: bool, url: str) -> None:
    from scorer import terminal

    if (result := receipt["result"]) and result["partitions"] and is_new:
        terminal.print_result(result)
    else:
        print(f"Score: {result['score']:.4f}" if result else "Received.")
    print(
        f"{'Submission' if is_new else 'Already scored as submission'} #{receipt['id']} "
        f"in {plain(receipt['phase'])}, received {readable(receipt['received_at'])}. "
        f"Attempts left: {receipt['attempts_left']}.\nSHA-256 {plain(receipt['sha256'])}"
    )
    if receipt["status"] != "active":
        print(f"It is {plain(receipt['status'])}, so it does not rank.")
    if not is_new:
        print(f"Nothing was changed. To rename or withdraw it: {url}/submissions/{receipt['id']}")


def print_status(status: dict[str, Any]) -> None:
    print(f"EULA: {plain(status['eula'])}\nNext: {plain(status['next_step'])}")
    _print_table(
        ("Track", "Phase", "State", "Deadline", "Attempts left"),
        (
            (
                *(track[key] for key in ("track", "phase", "state")),
                readable(track["closes_at"]) if track["closes_at"] else "none",
                f"{track['attempts_left']} of {track['attempts_allowed']}"
                * (track["state"] not in ("closed", "final")),
            )
            for track in status["tracks"]
        ),
    )
    if receipts := [each for track in status["tracks"] for each in track["submissions"]]:
        _print_table(
            ("Id", "Track", "Phase", "Attempt", "Score", "Status", "Method"),
            (
                (
                    *(each[key] for key in ("id", "track", "phase", "attempt")),
                    f"{each['result']['score']:.4f}" if each["result"] else "withheld",
                    each["status"],
                    each["method"],
                )
                for each in receipts
            ),
        )


def print_leaderboard(board: dict[str, Any]) -> None:
    rows = sorted(board["entries"] + board["references"], key=lambda row: -row["score"])
    if not rows:
        print("No entries yet.")
        return
    _print_table(
        ("Rank", "Name", "Score", "95% interval", "Method"),
        (
            (
                f"{row['rank'] or 'ref'}{' *' * _is_starred(row)}",
                row["name"],
                f"{row['score']:.4f}",
                "{:.2f} to {:.2f}".format(*row["interval"]) if row["interval"] else "quoted",
                row["method"],
            )
            for row in rows
        ),
    )
    key = " * cannot be told from the leader." * any(map(_is_starred, rows))
    print(f"{len(board['entries'])} of {board['total']} entries.{key}")


def _is_starred(row: dict[str, Any]) -> bool:
    return bool(row["tied_with_leader"] and row["rank"] > 1)


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    Console().print(table)
