"""Recognises a video by its content and its labels, whatever it is called."""

import hashlib
import json
from collections.abc import Collection, Mapping
from math import log
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

import scorer
from app.core.progress import Progress, in_threads
from app.datasets.association import as_codes, errors_avoided, evidence_of_groups
from scorer import words
from scorer.datasets.media import recording_of

# Frame labels that change this often identify a video as surely as its hash does.
_CHANGES_OF_A_UNIQUE_TRACE = 20
_SHORT_TEXT_BYTES = 200
_NEARLY_ALL = 0.9
_FEWEST_TO_JUDGE = 5
_BEYOND_CHANCE = log(10_000)


class Identity(TypedDict):
    # Two videos that share any one of these are the same.
    hashes: list[str]
    # A digest of its labels, or "" if they are hidden or not known.
    label: str


Identities = Mapping[str, Identity]


def content_hash(path: Path) -> str:
    """Hashes an image's pixels, or the packets of a video's picture or else of its sound.

    Tags and the container play no part, and neither does a video's sound. A file that does not
    decode gives "".
    """
    import av

    from baseline.video import open_container

    digest = hashlib.sha256()
    try:
        with open_container(path) as container:
            if scorer.is_image_file(path.name):
                digest.update(next(container.decode(video=0)).to_ndarray(format="rgb24").tobytes())
            else:
                is_video = scorer.is_video_file(path.name)
                stream = (container.streams.video if is_video else container.streams.audio)[0]
                for packet in container.demux(stream):
                    digest.update(bytes(packet))
    except (av.FFmpegError, IndexError, StopIteration):
        return ""
    return digest.hexdigest()


def identify(
    fingerprints: Mapping[str, str | None],
    files: Mapping[str, Collection[Path]],
    progress: Progress,
) -> dict[str, Identity]:
    """Gives each video the hash of its files and that of its content."""
    main = {video: path for video, paths in files.items() if (path := _main_file(paths))}
    paths = list(dict.fromkeys(main.values()))
    hashes = dict(in_threads(content_hash, paths, "Recognising the media", progress))
    contents = {video: hashes[path] for video, path in main.items()}
    identities = {}
    for video, fingerprint in fingerprints.items():
        own = [] if _is_short_text(files.get(video, ())) else [fingerprint, contents.get(video)]
        identities[video] = Identity(hashes=list(filter(None, own)), label="")
    return identities


def _is_short_text(paths: Collection[Path]) -> bool:
    """Tells whether these are no more than a transcript's few words, which many videos share."""
    return bool(paths) and all(
        not scorer.is_media_file(path.name) and path.stat().st_size < _SHORT_TEXT_BYTES
        for path in paths
    )


def _main_file(paths: Collection[Path]) -> Path | None:
    """Picks the video, or else the one image, or else the sound. Face crops have no main file."""
    for is_kind in (scorer.is_video_file, scorer.is_image_file, scorer.is_audio_file):
        if len(found := [path for path in paths if is_kind(path.name)]) == 1:
            return found[0]
    return None


def with_labels(videos: Identities, truth: scorer.Truth) -> dict[str, Identity]:
    """Adds what the labels say of each video."""
    labelled = dict(videos)
    is_by_name = truth.rules.unit == "video" and truth.rules.values == "class"
    for video, span in truth.manifest.spans.items():
        rows = truth.raw[:, span].T
        hashes = videos[video]["hashes"]
        if truth.rules.has_events:
            # Classes may go by other names, and that a video has no events is no mark of it.
            ends = [event[:2] for event in truth.labels(video)]
            rows, digest = np.reshape(ends, (-1, 1)), label_digest(ends) if ends else ""
        else:
            digest = label_digest(truth.labels(video) if is_by_name else _comparable(rows))
        if (rows[1:] != rows[:-1]).any(axis=1).sum() >= _CHANGES_OF_A_UNIQUE_TRACE:
            hashes = [*hashes, digest]
        labelled[video] = Identity(hashes=hashes, label=digest)
    return labelled


def _comparable(rows: Any) -> Any:
    """Gives numbers as they are, and an answer that is no number as its JSON."""
    return json.dumps(rows.item()) if rows.dtype == np.object_ else rows


def label_digest(labels: object) -> str:
    if isinstance(labels, str):
        return hashlib.sha256(labels.casefold().encode()).hexdigest()[:32]
    return hashlib.sha256(np.asarray(labels, np.float64).tobytes()).hexdigest()[:32]


def copies_among(ours: Identities, theirs: Identities) -> dict[str, str]:
    """Gives, for each of our videos whose content is among theirs, its id there."""
    by_hash = {hash_: video for video, each in theirs.items() for hash_ in each["hashes"]}
    return {
        video: twin
        for video, each in ours.items()
        for twin in filter(None, map(by_hash.get, each["hashes"]))
        # Two people in one video have labels of their own, and may be in different splits.
        if twin == video or recording_of(twin) != recording_of(video)
    }


def namesakes_among(ours: Identities, theirs: Identities) -> dict[str, str]:
    """Gives, for each of our ids that is among theirs, its spelling there."""
    by_name = {words(video): video for video in theirs}
    return {video: by_name[words(video)] for video in ours if words(video) in by_name}


def given_away(tested: Identities, known: Identities, share_names: bool) -> dict[str, str]:
    """Finds the tested videos whose labels follow from the known ones. Gives their ids there.

    `share_names` says that the two tracks have a class or a target in common. Other tracks may
    label the same videos for something else, unless their labels only have other names.
    """
    copies, namesakes = copies_among(tested, known), namesakes_among(tested, known)

    def labels_of(twins: Mapping[str, str]) -> list[tuple[str, str]]:
        pairs = [(known[twin]["label"], tested[video]["label"]) for video, twin in twins.items()]
        return list(filter(all, pairs))

    found = copies if share_names or _follow(labels_of(copies)) else {}
    # Unrelated data sets number their videos alike, so an id counts only with its labels.
    pairs = labels_of(namesakes)
    if _follow(pairs) or (share_names and _agree(pairs)):
        return namesakes | found
    return found


def _agree(pairs: list[tuple[str, str]]) -> bool:
    return bool(pairs) and sum(old == new for old, new in pairs) >= _NEARLY_ALL * len(pairs)


def _follow(pairs: list[tuple[str, str]]) -> bool:
    """Tells whether the first label of each pair predicts the second, far beyond chance."""
    if len(pairs) < _FEWEST_TO_JUDGE:
        return False
    old, new = (as_codes(labels) for labels in zip(*pairs, strict=True))
    if new.any() and _agree(pairs):
        return True
    return errors_avoided(old, new) >= _NEARLY_ALL and evidence_of_groups(old, new) > _BEYOND_CHANCE
