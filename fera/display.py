"""Shows results as text or HTML. Names come from other people, so they are escaped."""

import html
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import scorer

DIGITS = 4  # as many as a portal gives

Block: TypeAlias = "str | scorer.Table"


class Displayed:
    """A result that shows itself as sentences and tables, in a terminal and in a notebook."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(map(_as_text, self._blocks())).strip("\n").replace("\n\n\n", "\n\n")

    def _repr_html_(self) -> str:
        # These classes keep Jupyter from setting a name between dollar signs as a formula.
        content = "".join(map(_as_html, self._blocks()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


class Exportable(Displayed):
    """A result with the `table` and the exports that those of `scorer.score` have."""

    def table(self) -> "scorer.Table":
        raise NotImplementedError

    def to_frame(self) -> Any:
        """Returns a pandas data frame."""
        return self.table().to_frame()

    def to_markdown(self, *, percent: bool = False) -> str:
        """Returns the table as Markdown."""
        return self.table().to_markdown(percent=percent)

    def to_latex(self, label: str = "", **options: Any) -> str:
        """Returns a table for a paper. The options are `caption`, `percent` and `booktabs`."""
        return self.table().to_latex(label, **options)


def text_table(headings: Sequence[str], rows: Sequence[Sequence[str | int]]) -> "scorer.Table":
    import scorer

    return scorer.Table("", headings, rows, text_columns=len(headings))


def plain(value: object) -> str:
    """Returns the value as one line without control characters."""
    return "".join(character if character.isprintable() else " " for character in str(value))


def readable_time(instant: datetime) -> str:
    return f"{instant.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def readable_score(score: float | None) -> str:
    import scorer

    return scorer.format_score(score, DIGITS)


def readable_interval(interval: Sequence[float]) -> str:
    import scorer

    return scorer.format_interval(scorer.round_interval(interval))


def _as_text(block: Block) -> str:
    return plain(block) if isinstance(block, str) else f"\n{block!r}\n"


def _as_html(block: Block) -> str:
    return f"<p>{html.escape(plain(block))}</p>" if isinstance(block, str) else block.to_html()
