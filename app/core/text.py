"""Kinds of text that people type, and the base of every typed input."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any

from anyascii import anyascii
from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from app.core.errors import Invalid

_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")


# By the start of pydantic's name for the error.
_MESSAGES = {
    "missing": "Fill this in.",
    "extra_forbidden": "There is no such setting. Check its spelling.",
    "string_too_long": "Use at most {max_length:,} characters.",
    "string_too_short": "Use at least {min_length:,} characters.",
    "string_type": "Give text, in quotes.",
    "too_long": "List at most {max_length:,}.",
    "too_short": "List at least {min_length:,}.",
    "greater_than_equal": "Give {ge} or more.",
    "greater_than": "Give more than {gt}.",
    "less_than_equal": "Give {le} or less.",
    "less_than": "Give less than {lt}.",
    "int_": "Give a whole number.",
    "float_": "Give a number, with a point for decimals.",
    "finite_number": "Give a number.",
    "bool_": "Give true or false.",
    "date": "Give a date and time, such as 2030-05-31T23:59.",
    "literal_error": "Choose {expected}.",
    "enum": "Choose {expected}.",
    "list_type": "Give a list.",
    "tuple_type": "Give a list.",
    "json_invalid": "This is not valid JSON.",
}


class Input(BaseModel, frozen=True):
    pass


def _printable(text: str) -> str:
    lines = _DIRECTION_OVERRIDES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return "".join(c for c in lines if c in "\n\t" or unicodedata.category(c) != "Cc").strip()


def one_line(text: str) -> str:
    return " ".join(_printable(text).split())


def slug_of(name: str, most: int = 40) -> str:
    """Spells a name in small Latin letters, digits and hyphens, so that Gefühl becomes gefuhl."""
    return "-".join(re.findall(r"[a-z0-9]+", anyascii(name).lower()))[:most]


def _filled(text: str) -> str:
    if not text:
        raise ValueError("Fill this in.")
    return text


def _shaped(pattern: str, remedy: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(remedy)
        return text

    return AfterValidator(check)


OptionalLine = Annotated[str, Field(max_length=200), AfterValidator(one_line)]
Line = Annotated[OptionalLine, AfterValidator(_filled)]
OptionalParagraph = Annotated[str, Field(max_length=4000), AfterValidator(_printable)]
Paragraph = Annotated[OptionalParagraph, AfterValidator(_filled)]
OptionalMarkdown = Annotated[str, Field(max_length=100_000), AfterValidator(_printable)]
Markdown = Annotated[OptionalMarkdown, AfterValidator(_filled)]
Email = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, max_length=254),
    _shaped(r"[\w.+'%&~=-]+@[\w-]+(\.[\w-]+)*", "Give an address such as name@example.org."),
]
Slug = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True),
    _shaped(r"[a-z0-9][a-z0-9_-]{0,39}", "Use up to 40 letters, digits and hyphens."),
]
Link = Annotated[
    str,
    Field(max_length=500),
    AfterValidator(one_line),
    _shaped(r"(https?://\S+)?", "Give a full address that starts with https://."),
]


def plain_message(fault: Mapping[str, Any]) -> str:
    """Turns one of pydantic's errors into a sentence for whoever typed the value."""
    kind, limits = fault["type"], fault.get("ctx", {})
    if "Expected UploadFile" in fault["msg"]:
        return "Send a file, not text. With curl, put @ before its name."
    if kind == "value_error":
        return str(limits["error"])
    for start, message in _MESSAGES.items():
        if kind.startswith(start):
            return message.format(**limits)
    return "This is not in the expected form."


def explained(error: ValidationError, where: str = "") -> Invalid:
    faults = (
        f"{where}{'.'.join(map(str, fault['loc']))}: {plain_message(fault)}"
        for fault in error.errors()
    )
    return Invalid("\n".join(faults))
