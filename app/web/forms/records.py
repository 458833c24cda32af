"""Tells from a form's address which record it acts on, and reads that record's present values.

A form that edits a record gets one value for each of its fields. Any other action gets a single
value, under the name WHOLE. Forms that only add something are not listed.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Select, func, inspect, select

from app.accounts.registration import Profile
from app.challenges.lookup import get_challenge, get_phase, get_track
from app.core.actor import Actor
from app.core.errors import NotFound, PortalError
from app.core.site import Db
from app.core.tables import Table
from app.eula.paper import unclaimed_copies
from app.eula.review import describe_agreement
from app.eula.versions import get_version
from app.label_fixes.rescoring import test_set_of
from app.labels.versions import LabelFix, waiting_fixes
from app.models.accounts import User
from app.models.challenges import Challenge, Round
from app.models.datasets import Extra, TestSet, TrainingSet
from app.models.leaderboard import QuotedScore
from app.models.mail import Mail
from app.models.submissions import Grant, Submission
from app.models.teams import Membership, Team
from app.organising import rule_form
from app.organising.editing import texts_of
from app.organising.phase_settings import form_values
from app.organising.posts import get_post
from app.papers.papers import own_paper
from app.submissions.details import Details
from app.submissions.ledger import entrant_of
from app.submissions.receipts import find_receipt

Values = Mapping[str, object]
WHOLE = "*"


@dataclass(frozen=True)
class _Address:
    """A form's address, as its sender may see it. `name` and `id` are parts of the path."""

    db: Db
    actor: Actor
    parts: Mapping[str, str]

    @property
    def challenge(self) -> Challenge:
        return get_challenge(self.db, self.actor, self.parts["slug"])

    @property
    def name(self) -> str:
        return self.parts["name"]

    @property
    def id(self) -> int:
        return int(self.parts["id"])

    def rows(self, query: Select[*tuple[object, ...]]) -> list[tuple[object, ...]]:
        return [tuple(row) for row in self.db.execute(query)]


def values_at(db: Db, actor: Actor, address: str) -> Values:
    """Reads the record that a form acts on. It is empty if there is none that the actor may see."""
    path = address.partition("?")[0]
    for pattern, read in _RECORDS:
        if found := pattern.fullmatch(path):
            try:
                return read(_Address(db, actor, found.groupdict()))
            except PortalError:
                return {}
    return {}


def _whole(*parts: object) -> Values:
    return {WHOLE: repr([_columns(each) if isinstance(each, Table) else each for each in parts])}


def _columns(row: Table, but: str = "") -> list[object]:
    columns = inspect(type(row)).column_attrs
    return [getattr(row, each.key) for each in columns if not each.deferred and each.key != but]


def _fields(row: object, names: Iterable[str]) -> Values:
    return {name: getattr(row, name) for name in names}


def _account(at: _Address) -> Values:
    user = at.db.find(User, at.id)
    states = (user.verified_at, user.disabled_at, user.deleted_at, bool(user.totp_secret))
    return _whole(user.name, user.email, user.is_admin, states)


def _agreement(at: _Address) -> Values:
    agreement = describe_agreement(at.db, at.actor, at.id)
    if agreement.state in ("replaced", "outdated", "erased"):
        return {}  # Every decision is refused then, with what has become of the copy.
    return _whole(agreement.state, agreement.reason, agreement.sha256)


def _eula(at: _Address) -> Values:
    current = get_version(at.db, at.challenge)
    return {"text": current.text, "version": current.number}


def _mail(at: _Address) -> Values:
    mail = at.db.find(Mail, at.id)
    return _whole(mail.recipient, mail.subject, mail.queued_at)


def _track_with_data(at: _Address) -> Values:
    track = get_track(at.db, at.challenge, at.name)
    splits = select(TrainingSet.split, TrainingSet.archive_id).filter_by(track_id=track.id)
    test_sets = at.db.scalars(select(TestSet).filter_by(track_id=track.id).order_by(TestSet.id))
    return _whole(track, sorted(at.rows(splits)), *test_sets)


def _label_fix(at: _Address) -> Values:
    challenge, fix = at.challenge, LabelFix(at.id, int(at.parts["number"]))
    waiting = [each for each in waiting_fixes(at.db, challenge) if each.test_set_id == at.id]
    return _whole(test_set_of(at.db, at.actor, challenge, fix), waiting)


def _extra(at: _Address) -> Values:
    extra = at.db.find(Extra, at.id)
    if extra.challenge_id != at.challenge.id:
        raise NotFound
    return _whole(extra)


def _paper_copy(at: _Address) -> Values:
    copies = unclaimed_copies(at.db, at.actor, at.challenge)
    return _whole(*[(copy.email, copy.received_at) for copy in copies if copy.id == at.id])


def _quoted_score(at: _Address) -> Values:
    quoted = at.db.find(QuotedScore, at.id)
    if at.db.find(Round, quoted.round_id).challenge is not at.challenge:
        raise NotFound
    return _whole(quoted)


def _grants(at: _Address) -> Values:
    own = select(Grant).join(Round).join(Round.phase).filter_by(challenge_id=at.challenge.id)
    return _whole(*at.db.scalars(own.where(Grant.user_id == at.id).order_by(Grant.id)))


def _team_of(at: _Address, user_id: int) -> Values:
    team = select(Membership.team_id).filter_by(user_id=user_id, challenge_id=at.challenge.id)
    members = select(Team.name, Membership.user_id).join(Membership).where(Team.id.in_(team))
    return _whole(sorted(at.rows(members)))


def _submission(at: _Address) -> Submission:
    find_receipt(at.db, at.actor, at.id)
    return at.db.find(Submission, at.id)


def _entry(submission: Submission) -> Values:
    """Gives an entry's values without its choice, whose default would reveal which scores best."""
    return _whole(_columns(submission, but="choice"))


_ADMIN = "/admin/c/{slug}"
# The first address that fits counts.
_READERS: dict[str, Callable[[_Address], Values]] = {
    "/account/profile": lambda at: _fields(
        at.db.find(User, at.actor.user_id), Profile.model_fields
    ),
    "/admin/accounts/{id}/.+": _account,
    "/admin/agreements/{id}/.+": _agreement,
    "/admin/mail/{id}/discard": _mail,
    "/admin/mail/delete": lambda at: _whole(at.rows(select(func.max(Mail.queued_at)))),
    _ADMIN + "/texts": lambda at: texts_of(at.challenge),
    _ADMIN + "/(published|remove)": lambda at: _whole(at.challenge),
    _ADMIN + "/agreements/paper/{id}/take-back": _paper_copy,
    _ADMIN + "/eula": _eula,
    _ADMIN + "/rules/{name}": lambda at: rule_form.as_fields(
        get_track(at.db, at.challenge, at.name).rules
    ),
    _ADMIN + "/(rules|data)/{name}/(.+/)?remove": _track_with_data,
    _ADMIN + "/labels/{id}/(?P<number>[0-9]{1,9})(/aside)?": _label_fix,
    _ADMIN + "/extras/{id}/remove": _extra,
    _ADMIN + "/phases/{name}/edit": lambda at: form_values(get_phase(at.db, at.challenge, at.name)),
    _ADMIN + "/phases/{name}/.+": lambda at: _whole(get_phase(at.db, at.challenge, at.name)),
    _ADMIN + "/posts/{id}": lambda at: _fields(
        get_post(at.db, at.challenge, at.id), ("title", "body")
    ),
    _ADMIN + "/posts/{id}/delete": lambda at: _whole(get_post(at.db, at.challenge, at.id)),
    _ADMIN + "/participants/{id}/grant.*": _grants,
    _ADMIN + "/participants/{id}/teams/.+": lambda at: _team_of(at, at.id),
    _ADMIN + "/tracks/{name}/quoted/{id}/remove": _quoted_score,
    "/c/{slug}/team/name": lambda at: {
        "name": entrant_of(at.db, at.actor.user_id, at.challenge.id).team_name
    },
    "/c/{slug}/team/(?!invitations).+": lambda at: _team_of(at, at.actor.user_id),
    "/c/{slug}/paper": lambda at: _whole(own_paper(at.db, at.actor, at.challenge)),
    "/submissions/{id}/details": lambda at: _fields(_submission(at), Details.model_fields),
    "/submissions/{id}/.+": lambda at: _entry(_submission(at)),
}


def _pattern(address: str) -> re.Pattern[str]:
    with_ids = address.replace("{id}", "(?P<id>[0-9]{1,9})")
    return re.compile(re.sub(r"{(slug|name)}", r"(?P<\1>[^/]+)", with_ids))


_RECORDS = [(_pattern(address), read) for address, read in _READERS.items()]
