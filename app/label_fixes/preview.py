"""Shows how other labels would move scores and ranks. Nothing here writes."""

from dataclasses import dataclass

import scorer
from app.challenges.rounds import rounds_of
from app.core.actor import Actor
from app.core.site import Db
from app.label_fixes.deciding import addresses_to_tell, rescored_count
from app.label_fixes.rescoring import rescorable, test_set_of, unscored
from app.labels.scoring import ranking_score
from app.labels.versions import LabelFix, relabelled_between, waiting_fixes
from app.leaderboard.entries import Entry
from app.leaderboard.ranking import build_board
from app.models.challenges import Challenge, Round, Track
from app.models.datasets import TestSet
from app.models.labels import Evaluation
from app.models.submissions import Submission
from app.submissions.uploads import load_predictions

_SAMPLED = 5


@dataclass(frozen=True)
class RankChange:
    before: Entry | None
    after: Entry


@dataclass(frozen=True)
class Preview:
    track: Track
    test_set: str
    is_waiting: bool
    is_in_force: bool
    relabelled: list[str]
    submissions: int
    participants: int
    # Submissions that have no score under this version yet. While there are any, no move is known.
    unscored: int
    moves: list[tuple[Round, list[RankChange]]]
    final_phases: list[str]


def preview_fix(db: Db, actor: Actor, challenge: Challenge, fix: LabelFix) -> Preview:
    """Compares each phase's ranking under the version in force and under this one."""
    test_set = test_set_of(db, actor, challenge, fix)
    rounds = [r for r in rounds_of(db, actor, challenge.slug) if r.test_set_id == test_set.id]
    lacking = len(unscored(db, fix))
    moving = [] if lacking else [round_ for round_ in rounds if not round_.phase.finalised_at]
    return Preview(
        track=db.find(Track, test_set.track_id),
        test_set=test_set.name,
        is_waiting=fix in waiting_fixes(db, challenge),
        is_in_force=fix.number == test_set.label_version,
        relabelled=relabelled_between(db, test_set.id, test_set.label_version, fix.number),
        submissions=rescored_count(db, test_set),
        participants=len(addresses_to_tell(db, test_set)),
        unscored=lacking,
        moves=[(round_, _moves(db, round_, fix.number)) for round_ in moving],
        final_phases=[round_.phase.name for round_ in rounds if round_.phase.finalised_at],
    )


def _moves(db: Db, round_: Round, number: int) -> list[RankChange]:
    versions = round_.label_version, number
    boards = (build_board(db, round_, each, "organiser", round_.parts[-1]) for each in versions)
    before, after = (board.by_entrant for board in boards)
    return [RankChange(before.get(entrant), entry) for entrant, entry in after.items()]


def effect_of(db: Db, test_set: TestSet, truth: scorer.Truth) -> str:
    """Says what labels that are not stored yet would do, with the latest scores as examples."""
    count = rescored_count(db, test_set)
    if not count:
        return "No score would change, since all its submissions are in final phases."
    latest = (
        rescorable(test_set.id)
        .add_columns(Round.private_part_id, Evaluation.score)
        .join(Evaluation, Evaluation.submission_id == Submission.id)
        .where(Evaluation.label_version == test_set.label_version, Evaluation.part != "public")
        .order_by(Evaluation.submission_id.desc())
        .limit(_SAMPLED)
    )
    moves = [
        f"{scorer.format_score(before, 4)} to "
        + scorer.format_score(ranking_score(db, truth, part_id, load_predictions(db, id_)), 4)
        for id_, part_id, before in db.execute(latest).all()
    ]
    participants = scorer.counted(len(addresses_to_tell(db, test_set)), "participant")
    return (
        f"That would rescore {scorer.counted(count, 'submission')} and mail {participants}. "
        f"The latest would go from {', '.join(moves)}."
    )
