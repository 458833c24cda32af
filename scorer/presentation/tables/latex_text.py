"""Turns anybody's text into LaTeX that pdflatex sets without any package."""

import unicodedata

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
}
_LETTERS = {"ł": "l", "Ł": "L", "ø": "o", "Ø": "O", "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe"}
_LETTERS |= {"Œ": "OE", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
_SYMBOLS = {"†": r"\dagger", "±": r"\pm", "\N{MULTIPLICATION SIGN}": r"\times"}
_ACCENTS_ABOVE = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0306": "u",
    "\u0307": ".",
    "\u0308": '"',
    "\u030a": "r",
    "\u030b": "H",
    "\u030c": "v",
}
# The default font has no ogonek and no comma below, so a cedilla stands for them.
_ACCENTS_BELOW = {"\u0323": "d", "\u0326": "c", "\u0327": "c", "\u0328": "c", "\u0331": "b"}
_GREEK = {
    unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('MBD', 'MD')}"): rf"\{name}"
    for case, names in {
        "SMALL": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho"
        " sigma tau upsilon phi chi psi omega",
        "CAPITAL": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    }.items()
    for name in names.split()
}


def settable(text: str) -> str:
    """Spells out in Latin letters whatever the default fonts lack, such as Cyrillic or Chinese.

    >>> settable("β-VAE by Жуков")
    'β-VAE by Zhukov'
    """
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if not text.isascii():
        from anyascii import anyascii

        text = "".join(char if _as_latex(char) else anyascii(char) for char in text)
    return "".join(filter(str.isprintable, text))


def latex_text(text: str) -> str:
    r"""Escapes text for LaTeX.

    >>> print(latex_text("β-VAE & Wałęsa, 100%"))
    $\beta$-VAE \& Wa{\l}\c{e}sa, 100\%
    """
    return "".join(map(_as_latex, settable(text)))


def _as_latex(char: str) -> str:
    """Gives the LaTeX of one character, or nothing if it cannot be set."""
    if char.isascii():
        return _ESCAPES.get(char, char)
    if char in _LETTERS:
        return f"{{\\{_LETTERS[char]}}}"
    if symbol := _GREEK.get(char) or _SYMBOLS.get(char):
        return f"${symbol}$"
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if not (letter.isascii() and letter.isalpha()):
        return ""
    above = [_ACCENTS_ABOVE[mark] for mark in marks if mark in _ACCENTS_ABOVE]
    below = [_ACCENTS_BELOW[mark] for mark in marks if mark in _ACCENTS_BELOW]
    latex = f"\\{letter}" if above and letter in "ij" else letter  # without its dot
    for accent in above[:1] + below:
        latex = f"\\{accent}{{{latex}}}"
    for accent in above[1:]:  # Vietnamese stacks two
        latex = rf"\makebox[0pt][l]{{\raisebox{{.4ex}}{{\{accent}{{}}}}}}{latex}"
    return latex
