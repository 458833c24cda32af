"""What entrants say about a submission."""

from app.core.text import Input, Link, OptionalLine, OptionalParagraph


class Details(Input, frozen=True):
    method: OptionalLine = ""
    description: OptionalParagraph = ""
    paper_url: Link = ""
    code_url: Link = ""
    training_data: OptionalLine = ""


class SubmissionOptions(Details, frozen=True):
    """The details, and whether to go ahead although the check suspects a slip."""

    accept_suspicions: bool = False
