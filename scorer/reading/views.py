"""Several views of one recording, which share its labels: F001_T1_3 is a view of F001_T1."""

import re
from collections.abc import Sequence

from scorer.names import words

_VIEW = re.compile(r"(.+?)[-_. ]+(?:v|view|pose|cam)?[-_]?\d+", re.IGNORECASE)


def recording_of(video: str) -> str | None:
    """Returns the id without its view's number.

    >>> [recording_of(video) for video in ("F001_T1_3", "F001_T1-view3", "F001_T1")]
    ['F001_T1', 'F001_T1', None]
    """
    found = _VIEW.fullmatch(video)
    return found[1] if found else None


def with_views(labelled: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Maps each video to the id of its labels. Views found in `others` replace their recording."""
    by_words = {words(video): video for video in labelled}
    views = {}
    for key, video in {words(video): video for video in others}.items():
        source = by_words.get(words(recording_of(video) or ""))
        if source and key not in by_words:
            views[video] = source
    replaced = set(views.values()) - set(others)
    return {video: video for video in labelled if video not in replaced} | views
