"""The names that rules had when there were only two tracks. New code uses `Rules`."""

from typing import TYPE_CHECKING, Any

from scorer.partitions import PARTITIONS
from scorer.rules import Mask, Rules
from scorer.tracks import au_rules, emotion_rules, preset

__all__ = [
    "FERA_AU",
    "FERA_EMOTION",
    "PARTITIONS",
    "AuProtocol",
    "EmotionProtocol",
    "Mask",
    "Protocol",
]

Protocol = Rules
FERA_AU, FERA_EMOTION = preset("au"), preset("emotion")


class _Constructor(type):
    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        return (au_rules if cls.__name__ == "AuProtocol" else emotion_rules)(*arguments, **options)

    def __instancecheck__(cls, rules: Any) -> bool:
        return bool(rules.columns) == (cls.__name__ == "AuProtocol")


if TYPE_CHECKING:  # both a type and a call, which only an untyped name can be
    from webencodings import AuProtocol, EmotionProtocol
else:
    AuProtocol = _Constructor("AuProtocol", (), {})
    EmotionProtocol = _Constructor("EmotionProtocol", (), {})
