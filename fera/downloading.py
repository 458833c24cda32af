"""Downloads a challenge's data into one folder, and reads it from there."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from fera.display import Block, Displayed, readable_time
from fera.errors import PortalError
from fera.fetching import fetch
from fera.rounds import RoundApi
from fera.status import Offer
from fera.unpacking import unpack

if TYPE_CHECKING:
    import scorer

SPLITS = ("train", "val", "test")
_NOT_RELEASED = (403, 404, 409)


@dataclass(repr=False)
class Download(Displayed):
    """A folder of downloaded data. It can stand wherever a path is taken.

    Attributes:
        folder: Holds `TRACK/train`, `TRACK/val`, `TRACK/test` and `TRACK/subjects.csv`, as far
            as the organisers provide them.
        files: The files as they were downloaded, each checked against its SHA-256.
        manifests: For each track whose test set is released, the file that describes it.
        unreleased: The files that come later.
    """

    folder: Path
    files: list[Path] = field(default_factory=list)
    manifests: dict[str, Path] = field(default_factory=dict)
    unreleased: list[Offer] = field(default_factory=list)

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

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [f"{path}: SHA-256 matches" for path in self.files]
        blocks += [f"{path}: for `fera check`" for path in self.manifests.values()]
        for offer in self.unreleased:
            blocks.append(f"{offer.name} is released at {readable_time(offer.released_at)}")
        return blocks


def download(rounds: list[RoundApi], folder: Path, split: str | None, *, unzip: bool) -> Download:
    """Fetches what is released of these rounds, and raises if that is nothing."""
    result = Download(folder)
    for api in rounds:
        for offer in api.round.downloads:
            if split in (None, offer.split):
                _add_file(result, api, offer, unzip)
        if split in (None, "test"):
            _add_manifest(result, api)
    if result.files or result.manifests:
        return result
    if result.unreleased:
        first = min(result.unreleased, key=lambda offer: offer.released_at)
        when = readable_time(first.released_at)
        raise PortalError(f"Nothing is released yet. {first.name} is released at {when}.")
    splits = dict.fromkeys(offer.split for api in rounds for offer in api.round.downloads)
    raise PortalError(f"The portal holds no such files. It has: {', '.join(splits) or 'none yet'}.")


def _add_file(result: Download, api: RoundApi, offer: Offer, unzip: bool) -> None:
    if offer.sha256 is None:
        result.unreleased.append(offer)
        return
    path = api.path("downloads", offer.split)
    file = fetch(api.connection, path, api.round.phase, offer, result.folder)
    if file not in result.files:
        result.files.append(file)
    if unzip and offer.split in SPLITS:
        unpack(file, offer.sha256, f"{api.round.track}-{offer.split}")


def _add_manifest(result: Download, api: RoundApi) -> None:
    try:
        manifest = api.call("GET", "manifest")
    except PortalError as error:
        if error.status in _NOT_RELEASED:
            return
        raise
    result.folder.mkdir(parents=True, exist_ok=True)
    target = result.folder / Path(f"manifest-{api.round.track}.json").name
    target.write_text(json.dumps(manifest, indent=1), "utf-8")
    result.manifests[api.round.track] = target
