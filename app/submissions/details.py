"""What entrants say about a submission."""

from app.core.text import Input, Link, OptionalLine, OptionalParagraph
from app.models.submissions import Submission


class Details(Input, frozen=True):
    method: OptionalLine = ""
    description: OptionalParagraph = ""
    paper_url: Link = ""
    code_url: Link = ""
    training_data: OptionalLine = ""


def details_of(submission: Submission) -> Details:
    return Details.model_validate(submission, from_attributes=True)


def continued(details: Details, earlier: Submission) -> Details:
    """Takes what the sender left out from their earlier submission, unless the method is new."""
    given = details.model_dump(include=set(Details.model_fields), exclude_unset=True)
    if earlier.method and given.get("method", earlier.method) != earlier.method:
        return details
    return details_of(earlier).model_copy(update=given)


class Consent(Input, frozen=True):
    """What the sender agrees to, besides spending an attempt."""

    accept_suspicions: bool = False
    accept_unranked: bool = False


class SubmissionOptions(Details, Consent, frozen=True):
    pass
