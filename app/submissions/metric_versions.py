"""Keeps a leaderboard from mixing scores of two versions of a package's metric that disagree."""

import math

import scorer
from app.core.cache import Cache
from app.core.site import Db
from app.labels.evaluations import evaluations_in
from app.labels.scoring import evaluator
from app.models.challenges import Round
from app.models.labels import Evaluation
from app.models.submissions import Submission
from app.submissions.uploads import load_predictions

_DISAGREEING = Cache[str](size_of=len)


def require_unchanged_metric(db: Db, round_: Round) -> None:
    """Raises unless the installed version gives every entry the score that it has.

    So a package can be mended in the middle of a phase, as long as no stored score is affected.
    """
    sources = [metric.source for metric in round_.track.rules.own_metrics]
    key = round_.id, round_.label_version, *sources
    if signature := _DISAGREEING.get(db.site, key, lambda: _first_disagreeing(db, round_, sources)):
        earlier = signature.partition("|metric:")[2].replace("|metric:", " and ")
        raise scorer.MetricFailed(
            f"Install {earlier} again. This track's entries were scored with it, and"
            f" {' and '.join(sources)} gives them other scores."
        )


def _first_disagreeing(db: Db, round_: Round, sources: list[str]) -> str:
    """Gives the signature of a stored score that the installed version would change, or ""."""
    evaluate = evaluator(db, round_.test_set.id, round_.label_version, round_.private_part_id)
    columns = Submission.id, Evaluation.score, Evaluation.result["signature"].as_string()
    for at, part in enumerate(round_.parts):
        for id_, score, signature in db.execute(evaluations_in(round_, *columns, part=part)).all():
            if signature.split("|metric:")[1:] != sources:
                again = evaluate(load_predictions(db, id_))[at].score
                if not math.isclose(again or 0, score or 0, abs_tol=1e-12):
                    return str(signature)
    return ""
