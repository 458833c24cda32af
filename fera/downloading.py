"""Downloads a challenge's data into one folder, and reads it from there."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fera.connection import Connection, path_of
from fera.display import Block, Displayed, plain, readable_time
from fera.errors import PortalError
from fera.fetching import fetch
from fera.rounds import RoundApi
from fera.status import Extra, Offer
from fera.unpacking import unpack

if TYPE_CHECKING:
    import scorer

_NOT_RELEASED = (403, 404, 409)


@dataclass(repr=False)
class Download(Displayed):
    """A folder of downloaded data. As a path, it is that folder.

    Attributes:
        folder: Holds `TRACK/train`, `TRACK/val`, `TRACK/test` and `TRACK/subjects.csv`, as far
            as the organisers provide them.
        files: The zips as they were downloaded, each checked against its SHA-256.
        extras: The organisers' further files by name, such as features. They lie in `extras/`.
        links: Addresses by title, of data that is hosted elsewhere and is yours to fetch.
        manifests: For each track whose test set is released, the file that describes it.
        unreleased: The files that come later, with the time if it is set.
    """

    folder: Path
    files: list[Path] = field(default_factory=list)
    extras: dict[str, Path] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    manifests: dict[str, Path] = field(default_factory=dict)
    unreleased: dict[str, datetime | None] = field(default_factory=dict)

    def __fspath__(self) -> str:
        return str(self.folder)

    def truth(self, track: str, split: str = "train") -> "scorer.Truth":
        """Reads the labels of "train" or "val", with the track's rules and subjects.

        >>> portal.download("data").truth("emotion").labels("train_001")
        'joy'
        """
        import scorer

        folder = self.folder / track
        if split == "test":
            raise PortalError("Only the organisers have the test labels.")
        if not (folder / split).is_dir():
            raise PortalError(f"There is no folder {folder / split}. Is it released and unpacked?")
        rules: str | scorer.Rules = track
        if (folder / "protocol.json").exists():
            rules = scorer.load_rules(folder / "protocol.json")
        subjects = folder / "subjects.csv"
        return scorer.load_truth(rules, folder / split, subjects if subjects.exists() else None)

    def manifest(self, track: str) -> "scorer.Manifest":
        """Reads which videos and frames are to be predicted.

        >>> portal.download("data").manifest("au").videos[:2]
        ('test_001', 'test_002')
        """
        import scorer

        if track not in self.manifests:
            raise PortalError(f"No test set was downloaded for {track}. Is it released?")
        return scorer.load_manifest(self.manifests[track])

    def to_frame(self, track: str) -> Any:
        """Gives a pandas data frame with a row for each clip, or for each frame, of every split.

        Its columns are `video`, `frame` in a track by frame, `path`, the labels, `subject` and
        `split`. `path` is the frame's image or else the video. The test rows have no labels.

        >>> portal.download("data").to_frame("emotion").columns.tolist()
        ['video', 'path', 'label', 'subject', 'split']
        """
        from fera.items import item_table

        splits: dict[str, scorer.Truth | scorer.Manifest] = {
            split: self.truth(track, split)
            for split in ("train", "val")
            if (self.folder / track / split).is_dir()
        }
        if track in self.manifests or not splits:
            splits["test"] = self.manifest(track)
        return item_table(self.folder / track, splits)

    def _blocks(self) -> list[Block]:
        files = [*self.files, *self.extras.values()]
        blocks: list[Block] = [f"{path}: SHA-256 matches" for path in files]
        blocks += [f"{path}: for `fera check`" for path in self.manifests.values()]
        blocks += [f"{title} is hosted at {url}" for title, url in self.links.items()]
        for name, instant in self.unreleased.items():
            when = f"at {readable_time(instant)}" if instant else "later"
            blocks.append(f"{name} is released {when}.")
        return blocks


def add_round(result: Download, api: RoundApi, split: str | None, *, unzip: bool) -> None:
    """Fetches what is released of one track: one split, or all of them."""
    for offer in api.round.downloads:
        if split in (None, offer.split):
            _add_split(result, api, offer, unzip)
    if split in (None, "test"):
        _add_manifest(result, api)


def add_extra(result: Download, connection: Connection, challenge: str, extra: Extra) -> None:
    """Fetches an extra file, if it is released. A link is only noted."""
    if extra.url:
        result.links[extra.title] = extra.url
    elif extra.sha256 is None:
        result.unreleased[extra.title] = extra.released_at
    else:
        target = result.folder / "extras" / Path(extra.title).name
        fetch(connection, path_of("challenges", challenge, "extras", str(extra.id)), extra, target)
        result.extras[extra.title] = target


def require_something(result: Download, offered: list[str]) -> None:
    """Raises if nothing was found. `offered` names what could have been asked for."""
    if result.files or result.extras or result.links or result.manifests:
        return
    if result.unreleased:
        raise PortalError(f"Nothing is released yet. {plain(result)}")
    names = ", ".join(dict.fromkeys(offered)) or "none yet"
    raise PortalError(f"The portal holds no such files. It has: {names}.")


def _add_split(result: Download, api: RoundApi, offer: Offer, unzip: bool) -> None:
    if offer.sha256 is None:
        result.unreleased[offer.name] = offer.released_at
        return
    target = result.folder / Path(offer.name).name
    fetch(api.connection, api.path("downloads", offer.split), offer, target)
    result.files.append(target)
    if unzip:
        unpack(target, offer.sha256, f"{api.round.track}-{offer.split}")


def _add_manifest(result: Download, api: RoundApi) -> None:
    try:
        text = json.dumps(api.call("GET", "manifest"), indent=1)
    except PortalError as error:
        if error.status in _NOT_RELEASED:
            return
        raise
    track = Path(api.round.track).name
    targets = [result.folder / f"manifest-{track}.json"]
    if not any(offer.split == "test" for offer in api.round.downloads):
        targets.append(result.folder / track / "manifest.json")  # where a test zip would put it
    for target in targets:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, "utf-8")
    result.manifests[api.round.track] = targets[0]
