"""What a template needs to draw a form, also one that was refused."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import FormData

# These are never kept and never shown again.
PASSWORD_FIELDS = frozenset({"password", "current"})
_NOT_KEPT = PASSWORD_FIELDS | {"code", "_csrf", "_once", "_owner", "_page"}

TypedFields = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Failure:
    """Why a request was refused and, for a form, where it was sent and what was typed."""

    status: int
    message: str
    action: str = ""
    typed: TypedFields = ()
    fields: Mapping[str, str] = field(default_factory=dict)
    problems: Sequence[Mapping[str, Any]] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    # Set if the message is a consequence that the sender can agree to.
    confirmation: str = ""
    # The id of the user who typed it, or nothing for a guest.
    owner: str = ""


def typed_fields(form: FormData) -> TypedFields:
    """Lists a form's text fields, without its secrets."""
    return [
        (name, value)
        for name, value in form.multi_items()
        if isinstance(value, str) and name not in _NOT_KEPT
    ]


@dataclass(frozen=True)
class FormState:
    """One form on a page. `failure` is set if this is the form that was just refused."""

    prefix: str
    failure: Failure | None

    def value(self, name: str, stored: object) -> object:
        if self.failure and self.failure.typed:
            return dict(self.failure.typed).get(name, "")
        return "" if stored is None else stored

    def is_ticked(self, name: str, value: str, stored: bool) -> bool:
        if self.failure and self.failure.typed:
            return (name, value) in self.failure.typed
        return stored

    def error(self, name: str) -> str:
        return self.failure.fields.get(name, "") if self.failure else ""
