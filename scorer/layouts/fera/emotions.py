"""Reads the one word in a video's emotion file."""

import difflib
import re
from itertools import islice

from scorer.decoding import decoded
from scorer.names import words
from scorer.problems import Fault, Unreadable, listed, quoted
from scorer.reading.files import Budget, InputFile
from scorer.reading.matching import wrong_track
from scorer.reading.text import PADDING, TRAILING, Line, cells_of, content_lines
from scorer.reading.values import is_value
from scorer.rules.rules import Rules

EMOTION_HEADING = re.compile(r"[0x]|v1|var1|pred|result|.*(?:emotion|label|predict|class).*", re.I)
MOST_LINES = 10
MOST_BYTES_OF_A_WORD = 32


def word_fault(code: str, cause: str, rules: Rules) -> Fault:
    return Fault(code, cause, f"Write exactly one of these words: {', '.join(rules.classes)}.")


def several_words(rules: Rules) -> Fault:
    return word_fault("several_words", "A video has more than one word", rules)


def emotion_index(word: str, rules: Rules, line: int | None = None) -> int:
    index = rules.index_of(word)
    if index is not None:
        return index
    close = difflib.get_close_matches(word[:50].casefold(), rules.classes, n=1)
    detail = quoted(word) + (f", perhaps {close[0]}" if close else "") if word else "empty"
    raise Unreadable(word_fault("unknown_emotion", "An emotion is unknown", rules), detail, line)


def read_word(file: InputFile, video: str, rules: Rules, budget: Budget) -> int:
    if file.size <= MOST_BYTES_OF_A_WORD and not file.array:  # the clean form, read at once
        index = rules.index_of(decoded(b"".join(file.chunks())))
        if index is not None:
            return index
    lines = list(islice(content_lines(file, budget), MOST_LINES))
    if not lines:
        raise Unreadable(word_fault("empty_file", "A file is empty", rules))
    *above, last = lines
    whole = last.text.strip(TRAILING + PADDING)
    cells = [whole] if rules.index_of(whole) is not None else cells_of(last.text[:2000])
    if sum(map(is_value, cells[:50])) >= 12:
        raise Unreadable(wrong_track("emotion"), "a table of numbers", lines[0].number)
    # pandas and R put a row number in front of the word.
    while len(cells) > 1 and (cells[0] in ("", "0", "1", "[1]") or words(cells[0]) == words(video)):
        cells.pop(0)
    is_alone = len(lines) < MOST_LINES and _are_headings(above, rules)
    if len(cells) > 1 or not is_alone:
        found = listed([quoted(line.text.strip()) for line in lines[:3]])
        raise Unreadable(several_words(rules), found, lines[0 if is_alone else 1].number)
    return emotion_index(cells[0] if cells else "", rules, last.number)


def _are_headings(lines: list[Line], rules: Rules) -> bool:
    """Whether the lines above the word are a title and a header, and not other answers."""
    if not lines:
        return True
    rows = [cells_of(line.text[:200]) or [""] for line in lines]
    if any(rules.index_of(row[-1]) is not None for row in rows):
        return False
    nearest = words(lines[-1].text[:200])
    is_title = len(nearest) > 2 and all(rules.index_of(word) is None for word in nearest)
    return is_title or bool(EMOTION_HEADING.fullmatch(rows[-1][-1]))
