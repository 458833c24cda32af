"""Phases: their dates and rules, publishing and finalising."""

from functools import cache
from typing import Annotated

from fastapi import Form, Response

from app.catalogue.challenges import get_phase, phases_of
from app.catalogue.rounds import has_submissions, rounds_of
from app.challenges import phase_settings, phases
from app.challenges.models import Phase, Round
from app.core.formats import ANYWHERE_ON_EARTH
from app.core.tables import Json
from app.leaderboard.finalising import finalise
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/phases")
Settings = Annotated[phase_settings.PhaseSettings, Form()]
_ANNOUNCE = "To tell participants, post an announcement under Pages and news."


@organiser.get("")
def list_phases(context: Context) -> Response:
    known = phases_of(context.db, context.challenge)
    return context.page(
        "admin/phases.html",
        challenge=context.challenge,
        phases=known,
        entered=[
            phase for phase in known if has_submissions(context.db, Round.phase_id == phase.id)
        ],
        rounds=rounds_of(context.db, context.actor, context.challenge.slug),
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
    notice = f"The leaderboard is public. {_ANNOUNCE}" if public else "The leaderboard is hidden."
    return context.done(notice)


@organiser.post("/{phase}/finalise")
def make_final(context: Context, phase: str) -> Response:
    finalise(context.db, context.actor, context.challenge, phase)
    return context.done("The ranking is final.")


@organiser.post("/{phase}/delete")
def delete(context: Context, phase: str) -> Response:
    phases.delete_phase(context.db, context.actor, context.challenge, phase)
    return context.done("The phase is deleted.")


def _save(
    context: RequestContext, settings: phase_settings.PhaseSettings, slug: str | None
) -> Response:
    phases.save_phase(context.db, context.actor, context.challenge, settings, slug)
    return context.done("The phase is saved.", f"/admin/c/{context.challenge.slug}/phases")


def _form(context: RequestContext, phase: Phase | None) -> Response:
    """Times are shown in the phase's own zone, so the browser's zone plays no part."""
    fields = phase_settings.PhaseSettings.model_fields
    defaults = {
        name: "" if field.is_required() else field.default for name, field in fields.items()
    }
    values: Json = dict(phase_settings.settings_of(phase)) if phase else defaults
    if not phase and (others := phases_of(context.db, context.challenge)):
        values["time_zone"] = others[-1].time_zone
    # Left empty, the release goes on following the other two times.
    usual = phase and phase_settings.usual_release(phase.opens_at, phase.closes_at, phase.time_zone)
    if values["test_release_at"] == usual:
        values["test_release_at"] = None
    for name in ("opens_at", "test_release_at", "closes_at"):
        local = phase_settings.wall_clock(values[name] or None, values["time_zone"])
        values[name] = local.isoformat() if local else ""
    zones = {values["time_zone"]: values["time_zone"]} | _zones()
    return context.page(
        "admin/phase.html", challenge=context.challenge, phase=phase, values=values, zones=zones
    )


@cache
def _zones() -> dict[str, str]:
    places = sorted(
        zone for zone in phase_settings.time_zones() if "/" in zone and "Etc/" not in zone
    )
    common = {"UTC": "UTC", ANYWHERE_ON_EARTH: "Anywhere on Earth (UTC-12)"}
    return common | {zone: zone.replace("_", " ") for zone in places}
