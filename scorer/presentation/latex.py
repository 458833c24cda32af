"""Writes a plain LaTeX table, and anybody's text so that pdflatex sets it without any package."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

# In characters of \footnotesize: what fits one of two columns, and when a name is wrapped.
_COLUMN, _LONGEST_NAME = 48, 40
_ROWS_PER_FLOAT = 40

_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "[": "{[}",  # after a row's \\ these two would be read as its options
    "*": "{*}",
    "†": r"$\dagger$",
    "±": r"$\pm$",
    "≈": r"$\approx$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
}
_LETTERS = "łŁøØßæÆœŒ"  # pdflatex takes these as they are
# The default font has no ogonek and no comma below, so a cedilla stands for them.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0328",
        "`'^~=u.\"rHvdccc",
        strict=True,
    )
)
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
    " upsilon phi chi psi omega"
)
_ESCAPES |= {
    unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('mbd', 'md')}"): rf"$\{name}$"
    for name in _GREEK.split()
}


def latex_text(text: str) -> str:
    r"""Escapes text, and spells in Latin letters what the default fonts lack.

    >>> print(latex_text("β-VAE by Жуков & Müller, 100%"))
    $\beta$-VAE by Zhukov \& M\"{u}ller, 100\%
    """
    text = " ".join(unicodedata.normalize("NFC", text).split())
    # A name of one very long word must be able to wrap.
    pieces = re.sub(r"\S{33,}", lambda word: "\n".join(textwrap.wrap(word[0], 12)), text)
    return r"\allowbreak{}".join("".join(map(_as_latex, piece)) for piece in pieces.split("\n"))


def _as_latex(char: str) -> str:
    if char.isascii() or char in _ESCAPES or char in _LETTERS:
        return _ESCAPES.get(char, char) if char.isprintable() else ""
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if marks and letter.isascii() and letter.isalpha() and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    from anyascii import anyascii

    return "".join(map(_as_latex, anyascii(char)))


def latex_float(
    *,
    caption: str,
    label: str,
    groups: Sequence[tuple[str, int]],
    headings: Sequence[str],
    body: Sequence[Sequence[str]],
    footer: Sequence[Sequence[str]],
    widths: Sequence[int],
    text_columns: int,
    booktabs: bool,
) -> str:
    """Lays out cells that are LaTeX already. `widths` are the columns' lengths in characters.

    A wide table spans both columns of a page, and shrinks to fit where graphicx is loaded. A long
    one continues in further floats.
    """
    top, middle, bottom = (
        (r"\toprule", r"\midrule", r"\bottomrule") if booktabs else [r"\hline"] * 3
    )
    names = ["p{4.5cm}" if width > _LONGEST_NAME else "l" for width in widths[:text_columns]]
    columns = "".join(names) + "r" * (len(widths) - text_columns)
    head = [rf"\begin{{tabular}}{{{columns}}}", top]
    if groups:
        head.append(_row([rf"\multicolumn{{{n}}}{{c}}{{{latex_text(t)}}}" for t, n in groups]))
    head += [_row(list(map(latex_text, headings))), middle]
    is_wide = sum(widths) + 2 * len(widths) > _COLUMN or len(groups) > 2
    name, floats = "table*" if is_wide else "table", []
    step = _ROWS_PER_FLOAT if "p" not in columns else _ROWS_PER_FLOAT // 2
    for start in range(0, len(body) or 1, step):
        rows = list(map(_row, body[start : start + step]))
        if footer and start + step >= len(body):
            rows += [middle, *map(_row, footer)]
        tabular = [*head, *rows, bottom, r"\end{tabular}%"]
        if is_wide:
            fallback = r"\providecommand{\resizebox}[3]{\tiny #3}% for want of graphicx"
            shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
            tabular = [fallback, shrink, *tabular, "}"]
        title = rf"\caption{{{'Continued.' if start else caption}}}"
        if label and not start:
            title += rf"\label{{{label}}}"
        style = r"\smallskip\footnotesize\setlength{\tabcolsep}{3pt}"
        lines = [rf"\begin{{{name}}}\centering", title, style, *tabular, rf"\end{{{name}}}", ""]
        floats.append("\n".join(lines))
    return "\\clearpage\n".join(floats)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
