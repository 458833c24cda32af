"""Asks about a test set's decoys, which may be forgotten labels or easy to tell from the rest."""

from math import log

from app.datasets.association import as_codes, errors_avoided, evidence_of_groups
from app.datasets.splits import LabelledVideos
from app.importing.checks.id_patterns import FALSE_ALARMS, IdPatterns
from scorer import counted, listed

_STRONG = 0.5


def doubt_decoys(title: str, split: LabelledVideos) -> None:
    """Asks, and does not refuse, since knowing the decoys gives no label away."""
    if not (decoys := set(split.truth.decoys)):
        return
    split.doubts.append(
        f"Score only {counted(len(split.truth.manifest.videos), 'video')} of {title}, and take "
        f"{counted(len(decoys), 'video')} without a label ({listed(sorted(decoys))}) for decoys."
    )
    ids = split.truth.asked.videos
    is_decoy = as_codes(video in decoys for video in ids)
    kinds = as_codes(_kinds_of_files(split, video) for video in ids)
    signs = ["their ids or their order"] if IdPatterns(ids).find(is_decoy) else []
    is_beyond_chance = evidence_of_groups(kinds, is_decoy) >= -log(FALSE_ALARMS)
    if is_beyond_chance and errors_avoided(kinds, is_decoy) >= _STRONG:
        signs.append("the kinds of files that they have")
    if signs:
        split.doubts.append(
            f"Load {title}, although participants can tell its decoys by {' and by '.join(signs)}."
        )


def _kinds_of_files(split: LabelledVideos, video: str) -> frozenset[tuple[str, str]]:
    names = [name.replace(video, "") for name in split.media.files.get(video, ())]
    return frozenset((name.rpartition("/")[0], name.rpartition(".")[2]) for name in names)
