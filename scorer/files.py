"""Reads a `Truth` or `Predictions` from files, in whichever form and layout they come.

The strict layouts are imported when they are needed, so that `fera score` starts quickly.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.layouts.fera import submission as fera
from scorer.layouts.job import Wanted
from scorer.limits import LABEL_LIMITS
from scorer.names import VideoIndex, id_in_cell, is_media_file
from scorer.problems import Findings, Refused, quoted
from scorer.reading.conversions import arrays_as_text, json_as_text
from scorer.reading.files import Budget, InputFile
from scorer.reading.formats import kind_by_ending, unsupported
from scorer.reading.matching import is_paperwork, split_path
from scorer.reading.sources import INNER_ENDINGS, Source, open_inner_archives, open_source
from scorer.rules.rules import Rules

Read = TypeVar("Read", Truth, Predictions)


def truth_from_files(
    rules: Rules, source: Source, videos: Sequence[str] | None, views: Iterable[str] = ()
) -> Truth:
    """Reads labels. Under `rules.views`, ids in `views` or of media files may share them."""
    budget, views = Budget(LABEL_LIMITS, beside_media=True), list(views)

    def read(files: list[InputFile]) -> Truth:
        if fera.claims(Wanted(rules, is_truth=True), files, budget, videos):
            return fera.read_truth(rules, files, budget, videos)
        from scorer.layouts.truth import read_truth

        others = [file for file in files if not is_media_file(file.path)]
        filmed = [id_in_cell(file.path) for file in files if is_media_file(file.path)]
        return read_truth(rules, others, budget, videos, views + filmed)

    return _read_any_form(source, rules, budget, videos, read)


def predictions_from_files(manifest: Manifest, source: Source) -> Predictions:
    budget = Budget(manifest.limits)

    def read(files: list[InputFile]) -> Predictions:
        if fera.claims(Wanted(manifest.rules), files, budget, manifest.videos):
            return fera.read_predictions(manifest, files, budget)
        from scorer.layouts.predictions import read_predictions

        return read_predictions(manifest, files, budget)

    return _read_any_form(source, manifest.rules, budget, manifest.videos, read)


def _read_any_form(
    source: Source,
    rules: Rules,
    budget: Budget,
    videos: Sequence[str] | None,
    read: Callable[[list[InputFile]], Read],
) -> Read:
    """Reads the first form that holds any video, so that a stray file never stands in for one."""
    with ExitStack() as stack:
        files = stack.enter_context(open_source(source, budget))
        for form in _forms(files, rules, budget, stack):
            try:
                return read(form)
            except Refused as error:
                refusal, tried = error, form
                if not _found_no_video(refusal, form, videos):
                    raise _with_unread_formats(refusal, form, found_some=True) from None
    raise _with_unread_formats(refusal, tried, found_some=False)


def _forms(
    files: list[InputFile], rules: Rules, budget: Budget, stack: ExitStack, is_inner: bool = False
) -> Iterator[list[InputFile]]:
    """Yields the files with their text tables, arrays, inner archives and JSON as the data."""

    def as_data(data: list[InputFile], *endings: str) -> list[InputFile]:
        rest = [file._replace(is_text=False) for file in files if not file.has_ending(*endings)]
        return data + rest

    yield files
    if arrays := arrays_as_text(files, rules, budget):
        yield as_data(arrays, ".npy")
    if not is_inner and (inner := stack.enter_context(open_inner_archives(files, budget))):
        yield from _forms(as_data(inner, *INNER_ENDINGS), rules, budget, stack, is_inner=True)
        return
    try:
        tables = json_as_text(files, rules, budget)
    except Refused:
        # Beside what looks like data, a JSON file that is no table is some configuration.
        if any(kind_by_ending(f.path) or (f.is_text and not is_paperwork(f)) for f in files):
            return
        raise
    if tables:
        yield as_data(tables, ".json")


def _found_no_video(refusal: Refused, files: list[InputFile], videos: Sequence[str] | None) -> bool:
    for problem in refusal.problems:
        if problem.code == "no_labels":
            return True
        if problem.code == "missing_video" and videos is not None:
            return len(problem.videos) in (0, len(videos))
        if problem.code == "missing_video":
            return all(is_paperwork(file) for file in files if file.is_text)
    return False


def _with_unread_formats(refusal: Refused, files: list[InputFile], found_some: bool) -> Refused:
    """Blames workbooks and the like for missing videos, where they seem to hold them."""
    missing = {v for p in refusal.problems if p.code == "missing_video" for v in p.videos}
    index, findings, explained = VideoIndex(missing), Findings(), set()
    for file in files:
        if kind := kind_by_ending(file.path):
            named = index.find(split_path(file.path)[1])[0]
            if named or not found_some:
                findings.add(unsupported(kind), next(iter(named), None), quoted(file.path))
                explained.update(named)
    problems = refusal.problems
    if findings and (not found_some or explained == missing):
        problems = [p for p in problems if p.code not in ("missing_video", "no_labels")]
    return Refused(findings.problems() + problems)
