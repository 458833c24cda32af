"""Phases: their dates and rules, publishing and finalising."""

from functools import cache
from typing import Annotated

from fastapi import Form, Response

from app.challenges.lookup import get_phase, phases_of, tracks_of
from app.challenges.rounds import has_submissions, rounds_of
from app.challenges.stored_sets import stored_test_sets
from app.core.errors import Invalid
from app.core.formats import ANYWHERE_ON_EARTH
from app.core.tables import Json
from app.labels.disclosures import count_unranked
from app.leaderboard.board import why_hidden
from app.leaderboard.finalising import finalise
from app.models.challenges import MAIN_TEST_SET, Phase, Round
from app.organising import phases
from app.organising.phase_settings import (
    PhaseSettings,
    form_values,
    time_zones,
)
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/phases")
Settings = Annotated[PhaseSettings, Form()]
_ANNOUNCE = "To tell participants, post an announcement under Pages and news."


@organiser.get("")
def list_phases(context: Context) -> Response:
    known = phases_of(context.db, context.challenge)
    rounds = rounds_of(context.db, context.actor, context.challenge.slug)
    return context.page(
        "admin/phases.html",
        challenge=context.challenge,
        phases=known,
        entered=[
            phase for phase in known if has_submissions(context.db, Round.phase_id == phase.id)
        ],
        rounds=rounds,
        unrankable={round_.id: count_unranked(context.db, round_) for round_ in rounds},
    )


@organiser.get("/new")
def new_form(context: Context) -> Response:
    return _form(context, None)


@organiser.post("/new")
def add(context: Context, settings: Settings) -> Response:
    return _save(context, settings, None)


@organiser.get("/{phase}/edit")
def edit_form(context: Context, phase: str) -> Response:
    return _form(context, get_phase(context.db, context.challenge, phase))


@organiser.post("/{phase}/edit")
def edit(context: Context, phase: str, settings: Settings) -> Response:
    return _save(context, settings, phase)


@organiser.post("/{phase}/close")
def close(context: Context, phase: str) -> Response:
    phases.close_now(context.db, context.actor, context.challenge, phase)
    return context.done(f"The phase is closed. {_ANNOUNCE}")


@organiser.post("/{phase}/leaderboard")
def show_leaderboard(context: Context, phase: str, public: bool) -> Response:
    phases.show_leaderboard(context.db, context.actor, context.challenge, phase, public)
    if reason := why_hidden(get_phase(context.db, context.challenge, phase), context.db.now):
        return context.done(f"The leaderboard is hidden{f', because {reason}' if public else ''}.")
    return context.done(f"The leaderboard is public. {_ANNOUNCE}")


@organiser.post("/{phase}/finalise")
def make_final(context: Context, phase: str) -> Response:
    finalise(context.db, context.actor, context.challenge, phase)
    return context.done("The ranking is final.")


@organiser.post("/{phase}/delete")
def delete(context: Context, phase: str) -> Response:
    phases.delete_phase(context.db, context.actor, context.challenge, phase)
    return context.done("The phase is deleted.")


def _save(context: RequestContext, settings: PhaseSettings, slug: str | None) -> Response:
    db, challenge = context.db, context.challenge
    if settings.test_set not in _test_sets(context):
        raise Invalid("There is no such test set. Load it under Data and labels.", "test_set")
    phases.save_phase(db, context.actor, challenge, settings, slug)
    return context.done("The phase is saved.", f"/admin/c/{challenge.slug}/phases")


def _form(context: RequestContext, phase: Phase | None) -> Response:
    values = form_values(phase) if phase else _first_values(context)
    return context.page(
        "admin/phase.html",
        challenge=context.challenge,
        phase=phase,
        values=values,
        zones={values["time_zone"]: values["time_zone"]} | _zones(),
        test_sets={name: name for name in _test_sets(context)},
    )


def _first_values(context: RequestContext) -> Json:
    fields = PhaseSettings.model_fields.items()
    values = {name: None if field.is_required() else field.default for name, field in fields}
    if others := phases_of(context.db, context.challenge):
        values["time_zone"] = others[-1].time_zone
    return values


def _test_sets(context: RequestContext) -> list[str]:
    db, challenge = context.db, context.challenge
    names = {name for track in tracks_of(db, challenge) for name in stored_test_sets(db, track)}
    return sorted(names | {MAIN_TEST_SET} | {phase.test_set for phase in phases_of(db, challenge)})


@cache
def _zones() -> dict[str, str]:
    places = sorted(zone for zone in time_zones() if "/" in zone and "Etc/" not in zone)
    common = {"UTC": "UTC", ANYWHERE_ON_EARTH: "Anywhere on Earth (UTC-12)"}
    return common | {zone: zone.replace("_", " ") for zone in places}
