"""The consequences of changing a challenge's splits, extra files and links."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from app.consent.snapshots import Snapshot, Split
from app.core.site import Db
from app.labels.versions import relabelled_between
from scorer import counted, listed

_MOST_LISTED = 20


def data_losses(db: Db, before: Snapshot, after: Snapshot) -> Iterator[str]:
    """Lists the data that is erased or overwritten."""
    for title, old in before.splits.items():
        if not (new := after.splits.get(title)):
            yield f"Erase {title}, with its media and labels."
        elif new != old:
            yield from (
                _test_set_losses(db, old, new) if old.test_set else _training_losses(old, new)
            )
    for title, extra in before.extras.items():
        if not extra.sha256:
            continue
        if not (other := after.extras.get(title)):
            yield f"Erase the extra file {title}."
        elif other.sha256 != extra.sha256:
            yield f"Replace the extra file {title} by {'a link' if other.url else 'another'}."


def _training_losses(old: Split, new: Split) -> Iterator[str]:
    was, videos = old.videos, new.videos
    differences = {
        "drops": [video for video in was if video not in videos],
        "adds": [video for video in videos if video not in was],
        "has other media for": swapped_media(was, videos),
    }
    said = [f"{verb} {_some(each)}" for verb, each in differences.items() if each]
    start = f"Replace {old.title}, and erase its present zip"
    if said:
        yield f"{start}: the new one {' and '.join(said)}."
    elif new.digest != old.digest:
        yield f"{start}: its labels or subjects {'differ' if old.digest else 'may differ'}."


def _test_set_losses(db: Db, old: Split, new: Split) -> Iterator[str]:
    was, videos = old.videos, new.videos
    if new.digest != old.digest:
        differing = listed(sorted(was.keys() ^ videos.keys())) or "their frames"
        yield (
            f"Replace {old.title} ({counted(len(was), 'video')}) by another "
            f"({counted(len(videos), 'video')}). They differ in {differing}."
        )
        return
    if swapped := swapped_media(was, videos):
        yield f"Replace the media of {_some(swapped)} in {old.title}."
    if new.label_version != old.label_version:
        relabelled = relabelled_between(db, old.id, old.label_version, new.label_version)
        yield relabelling(old.title, relabelled)


def relabelling(title: str, videos: Sequence[str]) -> str:
    what = f"the labels of {_some(videos)}" if videos else "the partitions"
    return f"Change {what} in {title}."


def swapped_media(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> list[str]:
    """Lists the ids that have media on both sides, and not the same."""
    return [video for video in old if old[video] and new.get(video) not in (None, old[video])]


def _some(videos: Sequence[str]) -> str:
    return f"{counted(len(videos), 'video')} ({listed(videos)})"


def extra_changes(before: Snapshot, after: Snapshot) -> Iterator[str]:
    for title, old in before.extras.items():
        new = after.extras.get(title)
        if old.url and (not new or new.url != old.url):
            yield f"{'Replace' if new else 'Remove'} the link {title}."
        if new and new.test_set != old.test_set:
            yield f"Release {title} with {_companion(new)}, no longer with {_companion(old)}."


def _companion(extra: Any) -> str:
    return f"the test set “{extra.test_set}”" if extra.test_set else "the training data"


def release_changes(before: Snapshot, after: Snapshot, now: datetime) -> Iterator[str]:
    """Lists the data that the change releases to participants, or takes back from them."""
    was_out, is_out = _served(before, now), _served(after, now)
    changed = [title for title in was_out if is_out.get(title) == (not was_out[title])]
    if released := [title for title in changed if is_out[title]]:
        yield f"Release at once {listed(released, _MOST_LISTED)}."
    if withdrawn := [title for title in changed if not is_out[title]]:
        yield f"Stop serving {listed(withdrawn, _MOST_LISTED)}."


def _served(snapshot: Snapshot, now: datetime) -> dict[str, bool]:
    """Tells for each split, extra file and link whether participants can get it now."""
    served = {}
    for title, item in (snapshot.splits | snapshot.extras).items():
        release = snapshot.release_of(item.test_set)
        served[title] = bool(release and release <= now)
    return served
