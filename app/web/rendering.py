"""The template environment and its filters."""

import hashlib
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

import scorer
from app.core.formats import iso_time, readable_size, readable_time
from app.leaderboard.axes import result_axis
from app.leaderboard.board import why_hidden
from app.models.challenges import Round
from app.papers.requirements import in_words, required_by
from app.submissions.confirming import key_of

STATIC = Path(__file__).parent.parent / "static"
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
# A wide table scrolls by itself, so that the page does not.
_TABLE_START = '<div class="scroll" tabindex="0" role="group" aria-label="Table"><table>'


@lru_cache(maxsize=64)
def _as_html(text: str) -> Markup:
    """The page has the only first-level heading, so the text's headings move down one."""
    tokens = _markdown.parse(text)
    if any(token.tag == "h1" for token in tokens):
        for token in tokens:
            if token.type.startswith("heading"):
                token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    html = nh3.clean(_markdown.renderer.render(tokens, _markdown.options, {}))
    return Markup(html.replace("<table>", _TABLE_START).replace("</table>", "</table></div>"))


def _as_time(instant: datetime, zone: str = "UTC") -> Markup:
    text = readable_time(instant, zone)
    return Markup('<time datetime="{}">{}</time>').format(iso_time(instant), text)


def round_address(round_: Round, page: str, prefix: str = "") -> str:
    """Names its phase, so that a page left open over a deadline cannot enter the next one."""
    place = f"{prefix}/c/{round_.challenge.slug}/tracks/{round_.track.slug}"
    return f"{place}/{page}?phase={round_.phase.slug}"


@lru_cache
def _static_address(name: str) -> str:
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


TEMPLATES = Environment(
    loader=PackageLoader("app"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    in_words=in_words,
    markdown=_as_html,
    when=_as_time,
    size=readable_size,
    # A leaderboard prints the same numbers again after every write.
    score=lru_cache(maxsize=4096)(scorer.format_score),
)
TEMPLATES.globals.update(
    required_by=required_by,
    static=_static_address,
    link=round_address,
    key_of=key_of,
    has_own_total=scorer.has_own_total,
    result_axis=result_axis,
    why_hidden=why_hidden,
    PARTITIONS=scorer.PARTITIONS,
)
