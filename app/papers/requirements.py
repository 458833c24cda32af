"""What a phase can require of an entry besides its predictions, and what an entry lacks."""

from typing import Protocol

from app.models.challenges import Phase

PAPER = "a paper"
# The phase's settings, with what each requires.
REQUIREMENTS = {
    "needs_description": "a description",
    "needs_code": "a link to the code",
    "needs_paper": PAPER,
}


class Described(Protocol):
    @property
    def description(self) -> str: ...
    @property
    def code_url(self) -> str: ...
    @property
    def paper_url(self) -> str: ...


def required_by(phase: Phase) -> list[str]:
    return [title for key, title in REQUIREMENTS.items() if getattr(phase, key)]


def missing_from(entry: Described, phase: Phase, has_uploaded_paper: bool) -> list[str]:
    """Lists what the phase requires and the entry lacks. A link will do for the paper."""
    is_given = {
        "needs_description": entry.description,
        "needs_code": entry.code_url,
        "needs_paper": entry.paper_url or has_uploaded_paper,
    }
    return [
        title for key, title in REQUIREMENTS.items() if getattr(phase, key) and not is_given[key]
    ]


def in_words(titles: list[str]) -> str:
    """
    >>> in_words(list(REQUIREMENTS.values()))
    'a description, a link to the code and a paper'
    """
    return " and ".join(filter(None, [", ".join(titles[:-1]), *titles[-1:]]))
