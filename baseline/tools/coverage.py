"""Which tracks and which test videos the files of `--channels` are for."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from baseline.data.dataset import Track
from baseline.data.split import Split
from baseline.errors import BaselineError
from baseline.tools.any_channels import videos_in
from scorer import listed, words


def tracks_served(source: Path, tracks: Sequence[str]) -> list[str]:
    """Return the tracks that the files are for. Tracks share ids, so each needs a subfolder."""
    if len(tracks) == 1:
        return list(tracks)
    if own := [track for track in tracks if (source / track).is_dir()]:
        return own
    if "emotion" in tracks:
        return ["emotion"]
    raise BaselineError(
        f"{source} may be for any of the tracks {listed(tracks)}. Choose one with --track, or "
        "give each track a subfolder of its name."
    )


def with_test_ids(track: Track, source: Path) -> Track:
    """Make the files that are left over the test set, if the data set names no test videos."""
    known: set[tuple[str, ...]] = set()
    for split in track.splits.values():
        if twice := [video for video in split.ids if words(video) in known]:
            raise BaselineError(
                f"Two splits of {track.name} have the same ids, so their files cannot be told "
                f"apart: {listed(twice)}. Give each video an id of its own."
            )
        known.update(map(words, split.ids))
    if "test" in track.predicted:
        return track
    ids = tuple(video for video in videos_in(source, track.name) if words(video) not in known)
    if not ids:
        return track
    return replace(track, predicted=track.predicted | {"test": Split(track.rules, ids)})
