"""The base of the results that are made from a portal's JSON."""

from copy import deepcopy
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Self

Json = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Reply:
    _json: Json = field(repr=False, compare=False)

    @classmethod
    def _from_json(cls, json: Json, **worked_out: Any) -> Self:
        """Takes the keys that the class names, so that a newer portal may send more."""
        values = {each.name: json[each.name] for each in fields(cls) if each.name in json}
        for name, value in values.items():
            if name.endswith(("_at", "_until")) and value:
                values[name] = datetime.fromisoformat(value)
        return cls(json, **(values | worked_out))

    def to_dict(self) -> Json:
        """Returns the portal's JSON, which its /docs page describes."""
        return deepcopy(self._json)
