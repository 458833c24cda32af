"""What all HTML reports share: one style sheet, and plots for a light and a dark page."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scorer.presentation.plots import new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INKS = {"light": "#1f2328", "dark": "#e6edf3"}


@dataclass(frozen=True)
class Plot:
    caption: str
    alt: str
    images: dict[str, str]  # data URIs, by colour scheme
    is_wide: bool


def drawn(
    caption: str, alt: str, draw: Callable[["Axes"], object], width: float, height: float
) -> Plot:
    """Draws on new axes of this size in inches. The same numbers give the same bytes."""
    import matplotlib as mpl

    ink, svg = INKS["light"], io.StringIO()
    with mpl.rc_context():
        mpl.rc("text", color=ink, parse_math=False)
        mpl.rc("xtick", color=ink)
        mpl.rc("ytick", color=ink)
        mpl.rc("axes", labelcolor=ink, edgecolor=ink)
        mpl.rc("font", size=9)
        mpl.rc("svg", hashsalt="fera")
        axes = new_axes(width, height, for_a_file=True)
        draw(axes)
        figure = axes.get_figure(root=True)
        assert figure
        figure.savefig(svg, format="svg", dpi=150, transparent=True, metadata={"Date": None})
    images = {
        scheme: data_uri("svg+xml", svg.getvalue().replace(ink, own).encode())
        for scheme, own in INKS.items()
    }
    return Plot(caption, alt, images, is_wide=width > 6)


def data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def render(package: str, template: str, **values: Any) -> str:
    """Fills one of a package's templates, which may extend `page.html` and use `parts.html`."""
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            list(map(jinja2.PackageLoader, [package, "scorer.presentation"]))
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(values)
