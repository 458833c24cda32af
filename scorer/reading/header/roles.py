"""What a heading says that its column is. The rules' own keys outrank all of this."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from scorer.names import words

# Where a table has several headings for one role, earlier patterns outrank later ones.
_ROLES = [
    ("video", r"(?:video|clip|sequence)s?(?:id|name)?"),
    ("video", r"(?:file|image|img|sample|audio|video)s?(?:id|name|path|location)?|path|name|key"),
    ("subject", r"(?:subject|actor|person|speaker|participant)s?(?:id|name)?"),
    ("split", r"(?:split|set|partition)s?(?:id|name)?"),
    ("frame", r"frames?(?:id|idx|index|no|nr|num|number)?"),
    ("time", r"t|(?:frame)?time(?:stamp)?(?:s|ms)?|seconds|ms"),
    ("label", r"(?:pred|predicted)?(?:label|class|emotion|expression|value)|pred|prediction"),
    ("label", r"x|result"),
    ("id", r"id"),
    ("index", r"|#|i|nr?|no|idx|index|rows?|rownames?|unnamed\d*|level0"),
]


class Role(NamedTuple):
    rank: int
    name: str


@lru_cache(maxsize=4096)
def ranked_role(heading: str) -> Role | None:
    text = "".join(words(heading)) or heading
    for rank, (role, pattern) in enumerate(_ROLES):
        if re.fullmatch(pattern, text):
            return Role(rank, role)
    return None


def role_of(heading: str) -> str | None:
    """Gives "video", "subject", "split", "frame", "time", "label", "id", "index" or None.

    >>> role_of("Clip ID"), role_of("frame_no"), role_of("Unnamed: 0"), role_of("AU12")
    ('video', 'frame', 'index', None)
    """
    role = ranked_role(heading)
    return role.name if role else None


def best_for(role: str, headings: Mapping[int, str]) -> list[int]:
    """Gives the positions of the headings that suit a role best."""
    ranks = {at: found for at, name in headings.items() if (found := ranked_role(name))}
    suited = {at: found.rank for at, found in ranks.items() if found.name == role}
    return [at for at, rank in suited.items() if rank == min(suited.values())]
