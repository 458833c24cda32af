"""Does at the start of a server what its first upload would otherwise have to wait for."""

import io

from sqlalchemy import func, select

import scorer
from app.accounts.login import actor_for
from app.challenges.lookup import list_challenges
from app.challenges.rounds import round_by_id, rounds_of
from app.core.actor import ANONYMOUS, Actor
from app.core.site import Db, Site, log_failure
from app.datasets.manifests import manifest_of
from app.labels.scoring import evaluator
from app.models.accounts import User
from app.models.challenges import Round
from app.submissions.checking import is_large
from app.submissions.retries import earlier_rounds
from app.submissions.standing import standing_of
from app.submissions.submitting import UNSCORED_UPLOADS

# Starting must stay quick however many challenges there are. The newest come first.
_MOST_ROUNDS = 8


def warm_up(site: Site) -> None:
    """Loads the running rounds' labels, and goes through the reading steps of an upload."""
    try:
        with site.session() as db:
            actor_for(db, "api", "")
            UNSCORED_UPLOADS.require_room(db, "nobody")
            slugs = [challenge.slug for challenge in reversed(list_challenges(db, ANONYMOUS))]
            rounds = [round_ for slug in slugs for round_ in rounds_of(db, ANONYMOUS, slug)]
            running = [r for r in rounds if r.loaded_set and not r.phase.has_closed(db.now)]
            for round_ in running[:_MOST_ROUNDS]:
                _rehearse(db, round_)
    except Exception as error:  # whatever is wrong, the uploads that it affects will report it
        log_failure("warming up failed", error)


def _rehearse(db: Db, round_: Round) -> None:
    if user_id := db.scalar(select(func.min(User.id))):
        standing_of(db, Actor(user_id), round_by_id(db, round_.id))
        earlier_rounds(db, round_)
    if is_large(db, round_):
        return  # Its labels would take an idle server's memory, and save little of a long upload.
    manifest = manifest_of(db, round_.test_set)
    sample = scorer.Upload("sample.zip", io.BytesIO(scorer.sample_submission(manifest)))
    predictions = scorer.read_predictions(manifest, [sample])
    evaluator(db, round_.test_set.id, round_.label_version, round_.private_part_id)(predictions)
