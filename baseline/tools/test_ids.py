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
    """Return the tracks that have a subfolder. Loose files serve one, as tracks reuse their ids."""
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
    """Take the files that are no other split's for the test set, if nothing else names it."""
    known: set[tuple[str, ...]] = set()
    for split in track.splits.values():
        if twice := [video for video in split.ids if words(video) in known]:
            raise BaselineError(
                f"A file cannot be told to be for training or for testing: {listed(twice)}. "
                "Give the test videos ids of their own."
            )
        known.update(map(words, split.ids))
    if "test" in track.predicted:
        return track
    ids = tuple(video for video in videos_in(source, track.name) if words(video) not in known)
    if not ids:
        return track
    return replace(track, predicted=track.predicted | {"test": Split(track.rules, ids)})
