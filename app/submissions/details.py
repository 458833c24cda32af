"""What entrants say about a submission."""

from app.core.text import Input, Link, OptionalLine, OptionalParagraph


class Details(Input, frozen=True):
    method: OptionalLine = ""
    description: OptionalParagraph = ""
    paper_url: Link = ""
    code_url: Link = ""
    training_data: OptionalLine = ""


class Consent(Input, frozen=True):
    """What the sender agrees to, besides spending an attempt."""

    accept_suspicions: bool = False
    accept_unranked: bool = False


class SubmissionOptions(Details, Consent, frozen=True):
    pass
