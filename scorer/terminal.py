"""Prints results, summaries and refusals from their JSON forms, which a portal may have sent."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scorer.formatting import format_interval, format_score
from scorer.problems import counted, printable
from scorer.result_tables import result_tables, summary_table
from scorer.table import Table

if TYPE_CHECKING:
    from scorer.systems import Systems

Json = Mapping[str, Any]
_GAP = 3  # what Rich leaves between columns


def print_result(result: Json, digits: int = 3) -> None:
    for table in result_tables(result, digits):
        print_table(table)
    line = f"Score: {format_score(result['score'], digits)}"
    if result.get("interval"):
        line += f" (95% interval {format_interval(result['interval'])})"
    _say(line)
    for note in result.get("notes", ()):
        _say(f"Note: {note}")
    _say(f"Signature: {result['signature']}")


def print_summary(summary: Json) -> None:
    print_table(summary_table(summary))
    print_remarks(summary)
    _say(f"The submission is valid: {summary['description']}.")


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
        f" (95% interval {format_interval(comparison['interval'])}),"
        f" {'p < 0.001' if p_value < 0.001 else f'p = {format_score(p_value)}'}"
    )
    if comparison["significant"]:
        _say(f"{'AB'[comparison['better']]} is better, by a paired test at 5%.")
    else:
        _say("A paired test at 5% cannot tell them apart.")
    _say(f"Signature: {comparison['signature']}")


def print_systems(systems: "Systems") -> None:
    print_table(systems.table())
    print_table(systems.pair_table())
    _say(f"Signature: {systems.results[systems.best].signature}")


def print_table(table: Table) -> None:
    import rich.table
    from rich import box
    from rich.console import Console
    from rich.text import Text

    texts = table.texts()
    shown = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, (heading, width) in enumerate(zip(texts[0], _widths(texts), strict=True)):
        is_text = at < table.text_columns
        shown.add_column(Text(heading), justify="left" if is_text else "right", width=width)
    for row, cells in zip(texts[1:], table.cells, strict=True):
        shown.add_row(*map(Text, row, ["bold" if cell.bold else "" for cell in cells]))
    # Rich would cut numbers short and drop columns to fit the screen.
    console = Console(width=10_000)
    console.print(Text(printable(table.title), style="bold"))
    console.print(shown)
    if table.note:
        _say(table.note, indent=0)
    console.print()


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """Room for each cell on one line or, if the screen is too narrow for that, on two."""
    columns = list(zip(*rows, strict=True))
    whole = [max(map(len, cells)) for cells in columns]
    if sum(whole) + _GAP * (len(columns) - 1) <= shutil.get_terminal_size().columns:
        return whole
    longest_words = [max(map(len, " ".join(cells).split()), default=0) for cells in columns]
    return [max(word, width // 2 + 1) for word, width in zip(longest_words, whole, strict=True)]


def _say(text: str, *, stderr: bool = False, indent: int = 2) -> None:
    """Wraps for a screen, and keeps to one line for a pipe or a log."""
    stream, text = sys.stderr if stderr else sys.stdout, printable(text)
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
