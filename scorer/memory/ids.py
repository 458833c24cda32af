"""Videos' ids as programs hold them: text, numbers or tensors."""

from collections.abc import Iterable
from typing import Any


def as_id(key: Any) -> str:
    """Gives the text of a video's id.

    >>> as_id(461), as_id(461.0), as_id(("video45",))
    ('461', '461', 'video45')
    """
    if isinstance(key, str):
        return str(key)
    if isinstance(key, tuple) and len(key) == 1:  # as Polars names a group
        return as_id(key[0])
    if getattr(key, "ndim", None) == 0:
        key = key.item()
    if isinstance(key, float) and key.is_integer():
        key = int(key)
    return str(key)


def as_ids(videos: Iterable[Any]) -> list[str]:
    """Gives a list of ids. A lone id is not taken for a list of its letters."""
    return [videos] if isinstance(videos, str) else list(map(as_id, videos))
