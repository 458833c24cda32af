"""Refusals: what is wrong with an input, where, and how to put it right."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

# After this many faults a file is no longer examined, so that refusing it stays quick.
MOST_FAULTS = 40
# How many places a message describes, and how many it names. `Problem.videos` has them all.
DETAILED_PLACES = 3
NAMED_PLACES = 10
NAMED_LINES = 6
# How `decoded` keeps a byte that is not UTF-8. `printable` writes \xa0 and \xad for any text.
_STRAY_BYTE = re.compile(r"\\x(?!a[0d])[89a-f][0-9a-f]")
_SAVE_AS_UTF8 = "Save the file as UTF-8 (in Excel: CSV UTF-8)."


@dataclass(frozen=True)
class Problem:
    """One mistake. `video` and `line` are its first place; `videos` are all that share it."""

    code: str
    video: str | None
    message: str
    videos: tuple[str, ...] = ()
    line: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"videos": list(self.videos)}


class Refused(Exception):
    """The input cannot be scored. `problems` lists every reason found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(problem.message for problem in self.problems)

    def to_dict(self) -> dict[str, Any]:
        return {"problems": [problem.to_dict() for problem in self.problems]}


class Fault(NamedTuple):
    """A kind of mistake. All places with the same fault become one message.

    The message starts with the remedy, which must therefore make sense by itself.
    """

    code: str
    cause: str
    remedy: str
    note: str = ""  # ends the message

    def refusal(self, detail: str = "", video: str | None = None) -> Refused:
        findings = Findings()
        findings.add(self, video, detail)
        return Refused(findings.problems())


class Unreadable(Exception):
    """Ends the reading of one file. The other files are still checked."""

    def __init__(self, fault: Fault, detail: str = "", line: int | None = None) -> None:
        super().__init__(fault.cause)
        self.fault, self.detail, self.line = fault, detail, line


@dataclass
class _Place:
    video: str | None
    detail: str
    lines: list[int]

    def describe(self, most_lines: int) -> str:
        where = [self.video or "", f"line {self.lines[0]}" if self.lines else ""]
        head, detail = " ".join(filter(None, where)), self.detail
        if later := self.lines[1:most_lines]:
            noun = "lines" if len(later) > 1 else "line"
            detail += f"; also {noun} {', '.join(map(str, later))}"
            if len(self.lines) > most_lines:
                detail += " and more"
        return f"{head} ({detail})" if head and detail else head or detail


class Findings:
    """Collects faults over a whole submission, so that they can be reported at once.

    `videos` is how many there are in all, so that a message can say that all share a fault.
    """

    def __init__(self, videos: int = 0) -> None:
        self.videos = videos
        self._places: dict[Fault, dict[str, _Place]] = {}

    def __bool__(self) -> bool:
        return bool(self._places)

    def add(
        self, fault: Fault, video: str | None, detail: str = "", line: int | None = None
    ) -> None:
        places = self._places.setdefault(fault, {})
        place = places.get(key := video or detail)
        if place is None:
            places[key] = _Place(video, detail, [line] if line else [])
        elif line and 0 < len(place.lines) <= NAMED_LINES and line not in place.lines:
            place.lines.append(line)

    @contextmanager
    def kept_in_refusals(self, add_more: Callable[["Findings"], object]) -> Iterator[None]:
        """Adds what was found to a refusal that ends the reading, as damage and limits do."""
        try:
            yield
        except Refused as refusal:
            add_more(self)
            raise Refused(refusal.problems + self.problems()) from refusal

    def problems(self) -> list[Problem]:
        found = self._places.items()
        return [_group(fault, list(places.values()), self.videos) for fault, places in found]

    def refuse_if_any(self) -> None:
        if self:
            raise Refused(self.problems())


def _group(fault: Fault, places: list[_Place], all_videos: int) -> Problem:
    places.sort(key=lambda place: place.video or "")
    videos = tuple(place.video for place in places if place.video)
    if len(videos) == all_videos > DETAILED_PLACES:
        where = f": all {len(videos):,} videos"
        if places[0].detail or places[0].lines:
            where += f", such as {places[0].describe(1)}"
    else:
        most_lines = NAMED_LINES if len(places) <= DETAILED_PLACES else 1
        shown = [place.describe(most_lines) for place in places[:DETAILED_PLACES]]
        shown += [place.video or place.describe(1) for place in places[DETAILED_PLACES:]]
        where = f" ({len(videos):,} videos)" if len(videos) > 1 else ""
        if any(shown):
            where += f": {listed(shown, NAMED_PLACES if videos else DETAILED_PLACES)}"
    message = f"{fault.remedy} {fault.cause}{where}. {fault.note}".rstrip()
    if "UTF-8" not in fault.remedy and (byte := _STRAY_BYTE.search(message)):
        message = f"{_SAVE_AS_UTF8} {byte[0]} stands for a letter in another encoding. {message}"
    first = places[0]
    return Problem(fault.code, first.video, message, videos, next(iter(first.lines), None))


def _first_misencoded(texts: Iterable[str]) -> str:
    return next(map(quoted, filter(_STRAY_BYTE.search, texts)), "")


def with_misencoded(detail: str, texts: Iterable[str]) -> str:
    """Adds to a detail the first text that was not UTF-8, so that the message names that cause."""
    found = _first_misencoded(texts)
    return "; ".join(filter(None, [detail, found and f"found {found}"]))


def require_utf8(texts: Iterable[str]) -> None:
    """Raises `Refused` if a text that was read from a file was not UTF-8."""
    if found := _first_misencoded(texts):
        raise Fault("not_text", "It has letters in another encoding", _SAVE_AS_UTF8).refusal(found)


def listed(items: Sequence[str], most: int = 5) -> str:
    """
    >>> listed(["a", "b", "c"], most=2)
    'a, b and 1 more'
    """
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")


def printable(text: str) -> str:
    """Makes control characters visible, so that no terminal or log acts on them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shortened(text: str, most: int = 120) -> str:
    return printable(text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}")


def quoted(text: str, most: int = 60) -> str:
    """Quotes a user's text for a message, shortened and without control characters."""
    return f'"{shortened(text, most)}"'


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
