"""Refuses a form or a button whose record has changed since its page was opened.

Its hidden field `_stored` holds a fingerprint of each of the record's values. They are compared
when its handler opens a transaction, so neither a page nor a handler has to do anything.
"""

import hashlib
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import FormData

from app.core.errors import Conflict
from app.web.forms.records import WHOLE
from app.web.forms.state import TypedFields, typed_fields

_LONGEST_QUOTE = 4000
_EDIT_IS_STALE = (
    "This was changed after you opened the form, so nothing was saved. "
    "Your own changes are kept below. Look them over and save again."
)
_ACTION_IS_STALE = (
    "This was changed after you opened the page, so nothing was done. "
    "The page now shows how it stands. Look it over before you try again."
)


class StaleForm(Conflict):
    """`fields` says what has changed. `typed` is the form brought up to date."""

    def __init__(self, fields: Mapping[str, str], typed: TypedFields) -> None:
        super().__init__(_EDIT_IS_STALE if fields else _ACTION_IS_STALE)
        self.fields, self.typed = fields, typed


def fingerprints(values: Mapping[str, object]) -> str:
    """Returns the value of a form's `_stored` field."""
    return urlencode({name: _fingerprint(value) for name, value in values.items()})


def require_unchanged(form: FormData, current: Mapping[str, object]) -> None:
    """Raises StaleForm if the form would act on a value that its sender has not seen."""
    seen = dict(parse_qsl(str(form.get("_stored", ""))))
    updates, messages = {"_stored": fingerprints(current)}, {}
    is_stale = False
    for name, value in current.items():
        typed = _fingerprint(form.get(name))
        if name not in seen or _fingerprint(value) in (seen[name], typed):
            continue
        is_stale = True
        if name != WHOLE:
            messages[name] = f"It is now {_quoted(value)}."
        if typed == seen[name]:
            updates[name] = _as_text(value)
    if is_stale:
        kept = [(name, text) for name, text in typed_fields(form) if name not in updates]
        raise StaleForm(messages, [*kept, *updates.items()])


def _as_text(value: object) -> str:
    """Writes a value as a browser sends it."""
    if value is None or value is False:
        return ""
    if value is True:
        return "true"
    return str(value).replace("\r\n", "\n")


def _fingerprint(value: object) -> str:
    return hashlib.sha256(_as_text(value).encode()).hexdigest()[:12]


def _quoted(value: object) -> str:
    text = _as_text(value)
    if len(text) > _LONGEST_QUOTE:
        return f"“{text[:_LONGEST_QUOTE]}…”"
    return f"“{text}”" if text else "empty"
