"""All of a challenge's leaderboards as files, as its organisers see them."""

from itertools import groupby
from typing import get_args

from app.challenges.rounds import rounds_of
from app.core.actor import Actor
from app.core.site import Db
from app.leaderboard.all_tracks import all_tracks, export_all_tracks
from app.leaderboard.board import get_board
from app.leaderboard.exports import Format, TableName, export
from app.models.challenges import Challenge


def result_tables(db: Db, actor: Actor, challenge: Challenge) -> dict[str, bytes]:
    """Gives each file's content by its name, such as `benchmark.emotion.leaderboard.csv`."""
    actor.require_organiser(challenge.id)
    files = {}
    for phase, group in groupby(rounds_of(db, actor, challenge.slug), lambda each: each.phase):
        rounds = list(group)
        joined = all_tracks(db, actor, rounds)
        for form in get_args(Format):
            files[f"{phase.slug}.all-tracks.{form}"] = export_all_tracks(joined, form)
            for round_ in rounds:
                for table in get_args(TableName):
                    content = export(get_board(db, actor, round_), round_, table, form)
                    files[f"{phase.slug}.{round_.track.slug}.{table}.{form}"] = content
    return files
