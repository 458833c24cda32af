"""Prints results, summaries and refusals from their JSON forms, which a portal may have sent."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorer.formatting import format_interval, format_score
from scorer.presentation.result_tables import interval_note, result_tables, summary_table
from scorer.presentation.systems import Systems
from scorer.presentation.table import Table
from scorer.problems import counted, printable

Json = Mapping[str, Any]


def print_result(result: Json, digits: int = 3) -> None:
    tables = result_tables(result, digits)
    for table in tables:
        print_table(table)
    line = f"Score: {format_score(result['score'], digits)}"
    if result.get("interval"):
        line += f" (95% interval {format_interval(result['interval'])})"
    _say(line)
    if not tables and (note := interval_note(result)):
        _say(note)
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
    _say(comparison["resampling"]["note"])
    _say(f"Signature: {comparison['signature']}")


def print_systems(systems: Systems) -> None:
    print_table(systems.table())
    print_table(replace(systems.pair_table(), note=""))
    _say(f"Signature: {systems.to_dict()['signature']}")


def print_table(table: Table) -> None:
    is_styled = sys.stdout.isatty() and os.name != "nt" and not os.environ.get("NO_COLOR")
    print(table.to_text(shutil.get_terminal_size().columns, with_bold=is_styled))
    if table.note:
        _say(table.note, indent=0)
    print()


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
