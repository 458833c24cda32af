"""Shows results as text or HTML. Names are other people's text, so nothing in them is obeyed."""

import html
import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = str | Table


class Displayed:
    """A result that shows itself as sentences and tables, in a terminal and in a notebook."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(map(_as_text, self._blocks()))

    def _repr_html_(self) -> str:
        # These classes keep Jupyter from setting a name between dollar signs as a formula.
        content = "".join(map(_as_html, self._blocks()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def plain(value: object) -> str:
    """Returns the value as one line without control characters."""
    return "".join(character if character.isprintable() else " " for character in str(value))


def readable_time(instant: datetime) -> str:
    return f"{instant.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def readable_interval(interval: Sequence[float]) -> str:
    return "{:.2f} to {:.2f}".format(*interval)


def _as_text(block: Block) -> str:
    if isinstance(block, str):
        return plain(block)
    from rich import box, console, table, text

    drawn = table.Table(box=box.SIMPLE_HEAD)
    for heading in block.headings:
        drawn.add_column(text.Text(plain(heading)), overflow="fold")
    for row in block.rows:
        drawn.add_row(*(text.Text(plain(cell)) for cell in row))
    output = io.StringIO()
    console.Console(file=output, force_jupyter=False, color_system=None).print(drawn)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def _as_html(block: Block) -> str:
    if isinstance(block, str):
        return _element("p", block)
    head = "".join(_element("th", heading) for heading in block.headings)
    rows = ["".join(_element("td", cell) for cell in row) for row in block.rows]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _element(tag: str, value: object) -> str:
    return f"<{tag}>{html.escape(plain(value))}</{tag}>"
