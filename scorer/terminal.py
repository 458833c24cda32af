"""Prints results, summaries and refusals from their JSON forms, which a portal may have sent."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from scorer.formatting import format_score
from scorer.problems import counted, printable
from scorer.protocol import PARTITIONS

Json = Mapping[str, Any]
_GAP = 3  # what Rich leaves between columns


def print_result(result: Json) -> None:
    is_au = result["task"] == "au"
    partitions = {
        title: result["partitions"][name]
        for name, title in PARTITIONS.items()
        if name in result["partitions"]
    }
    heading = "Action unit" if is_au else "Emotion"
    _print_scores("F1" if is_au else "Classification rate", heading, partitions, "score")
    if any(partition.get("two_afc") is not None for partition in partitions.values()):
        _print_scores("2AFC", heading, partitions, "two_afc")
    for title, partition in partitions.items():
        if partition.get("confusion"):
            names = [_capital(name) for name in partition["classes"]]
            rows = [[name, *row] for name, row in zip(names, partition["confusion"], strict=True)]
            _print_table(f"Confusion matrix: {title.lower()}", ["Predicted \\ truth", *names], rows)
    interval = f" (95% interval {_span(result['interval'])})" if result.get("interval") else ""
    _say(f"Score: {format_score(result['score'])}{interval}")
    for note in result.get("notes", ()):
        _say(f"Note: {note}")
    _say(f"Signature: {result['signature']}")


def print_summary(summary: Json) -> None:
    sent = counted(summary["videos"], "video")
    if summary["frames"] is None:
        rows = [[_capital(name), count] for name, count in summary["classes"].items()]
        _print_table("Predictions", ["Emotion", "Videos"], rows)
    else:
        rows = [[name, f"{share:.1%}"] for name, share in summary["classes"].items()]
        _print_table("Predictions", ["Action unit", "Active frames"], rows)
        sent += f", {counted(summary['frames'], 'frame')}"
        sent += ", with confidences" if summary["confidences"] else ", without confidences"
    print_remarks(summary)
    _say(f"The submission is valid: {sent}.")


def print_remarks(summary: Json, *, stderr: bool = False) -> None:
    if summary["ignored"]:
        _say(f"Ignored: {', '.join(summary['ignored'])}", stderr=stderr)
    for warning in summary["warnings"]:
        _say(f"Warning: {warning}", stderr=stderr)
    for suspicion in summary.get("suspicions", ()):
        _say(f"Warning, check this before you submit: {suspicion}", stderr=stderr)


def print_problems(problems: Iterable[Json]) -> None:
    messages = [problem["message"] for problem in problems]
    _say(f"Refused, with {counted(len(messages), 'problem')}:")
    for number, message in enumerate(messages, 1):
        _say(f"{number}. {message}", indent=len(f"{number}. "))


def print_comparison(comparison: Json, names: Sequence[str]) -> None:
    rows = zip("AB", names, comparison["scores"], strict=True)
    for letter, name, value in rows:
        _say(f"{letter}: {format_score(value)}  {name}")
    p_value = comparison["p_value"]
    _say(
        f"A - B: {format_score(comparison['difference'])}"
        f" (95% interval {_span(comparison['interval'])}),"
        f" {'p < 0.001' if p_value < 0.001 else f'p = {format_score(p_value)}'}"
    )
    if comparison["significant"]:
        _say(f"{'A' if comparison['difference'] > 0 else 'B'} is better, by a paired test at 5%.")
    else:
        _say("A paired test at 5% cannot tell them apart.")
    _say(f"Signature: {comparison['signature']}")


def _print_scores(title: str, heading: str, partitions: Mapping[str, Json], key: str) -> None:
    parts = partitions.values()
    rows = [
        [_capital(name), *(format_score(part["classes"][name].get(key)) for part in parts)]
        for name in next(iter(parts))["classes"]
    ]
    footer = [["Average", *(format_score(part.get(key)) for part in parts)]]
    if key == "score" and any(part.get("interval") for part in parts):
        footer.append(["95% interval", *(_span(part.get("interval")) for part in parts)])
    _print_table(title, [heading, *partitions], rows, footer)


def _print_table(
    title: str,
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    footer: Sequence[Sequence[object]] = (),
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    texts = [[_harmless(str(cell)) for cell in row] for row in [headings, *rows, *footer]]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, (heading, width) in enumerate(zip(texts[0], _widths(texts), strict=True)):
        table.add_column(Text(heading), justify="right" if at else "left", width=width)
    for at, row in enumerate(texts[1:]):
        table.add_row(*map(Text, row), style="bold" if at == len(rows) else None)
    # Rich would cut numbers short and drop columns to fit the screen.
    console = Console(width=10_000)
    console.print(Text(title, style="bold"))
    console.print(table)
    console.print()


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """Room for each cell on one line or, if the screen is too narrow for that, on two."""
    columns = list(zip(*rows, strict=True))
    whole = [max(map(len, cells)) for cells in columns]
    if sum(whole) + _GAP * (len(columns) - 1) <= shutil.get_terminal_size().columns:
        return whole
    longest_words = [max(map(len, " ".join(cells).split())) for cells in columns]
    return [max(word, width // 2 + 1) for word, width in zip(longest_words, whole, strict=True)]


def _say(text: str, *, stderr: bool = False, indent: int = 2) -> None:
    """Wraps for a screen, and keeps to one line for a pipe or a log."""
    stream, text = sys.stderr if stderr else sys.stdout, _harmless(text)
    if stream.isatty():
        width = shutil.get_terminal_size().columns
        text = textwrap.fill(
            text,
            width,
            subsequent_indent=" " * indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
    print(text, file=stream)


def _harmless(text: str) -> str:
    """Without control characters, and without any that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def _span(interval: Sequence[float] | None) -> str:
    if not interval:
        return "n/a"
    # An interval that was rationed to two decimals should not look more exact than it is.
    digits = 2 if all(end == round(end, 2) for end in interval) else 3
    return " to ".join(format_score(end, digits) for end in interval)


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]
