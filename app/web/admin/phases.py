"""Phases: their dates and rules, publishing and finalising."""

from functools import cache
from typing import Annotated

from fastapi import Form, Response

from app.challenges import phases
from app.challenges.catalogue import get_phase, phases_of
from app.challenges.models import Phase
from app.core.formats import ANYWHERE_ON_EARTH
from app.core.tables import Json
from app.datasets.rounds import rounds_of
from app.leaderboard.finalising import finalise
from app.organising.scheduling import close_now, set_phase
from app.web.access import Access, routes
from app.web.visit import Visit, Visiting

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/phases")
Settings = Annotated[phases.PhaseSettings, Form()]
_ANNOUNCE = "To tell participants, post an announcement under Pages and news."


@organiser.get("")
def list_phases(visit: Visiting) -> Response:
    return visit.page(
        "admin/phases.html",
        challenge=visit.challenge,
        phases=phases_of(visit.db, visit.challenge),
        rounds=rounds_of(visit.db, visit.actor, visit.challenge.slug),
    )


@organiser.get("/new")
def new_form(visit: Visiting) -> Response:
    return _form(visit, None)


@organiser.post("/new")
def add(visit: Visiting, settings: Settings) -> Response:
    return _save(visit, settings, None)


@organiser.get("/{phase}/edit")
def edit_form(visit: Visiting, phase: str) -> Response:
    return _form(visit, get_phase(visit.db, visit.challenge, phase))


@organiser.post("/{phase}/edit")
def edit(visit: Visiting, phase: str, settings: Settings) -> Response:
    return _save(visit, settings, phase)


@organiser.post("/{phase}/close")
def close(visit: Visiting, phase: str) -> Response:
    close_now(visit.db, visit.actor, visit.challenge, phase)
    return visit.done(f"The phase is closed. {_ANNOUNCE}")


@organiser.post("/{phase}/leaderboard")
def show_leaderboard(visit: Visiting, phase: str, public: bool) -> Response:
    phases.show_leaderboard(visit.db, visit.actor, visit.challenge, phase, public)
    notice = f"The leaderboard is public. {_ANNOUNCE}" if public else "The leaderboard is hidden."
    return visit.done(notice)


@organiser.post("/{phase}/finalise")
def make_final(visit: Visiting, phase: str) -> Response:
    finalise(visit.db, visit.actor, visit.challenge, phase)
    return visit.done("The ranking is final.")


@organiser.post("/{phase}/delete")
def delete(visit: Visiting, phase: str) -> Response:
    phases.delete_phase(visit.db, visit.actor, visit.challenge, phase)
    return visit.done("The phase is deleted.")


def _save(visit: Visit, settings: phases.PhaseSettings, slug: str | None) -> Response:
    set_phase(visit.db, visit.actor, visit.challenge, settings, slug)
    return visit.done("The phase is saved.", f"/admin/c/{visit.challenge.slug}/phases")


def _form(visit: Visit, phase: Phase | None) -> Response:
    """Times are shown in the phase's own zone, so the browser's zone plays no part."""
    fields = phases.PhaseSettings.model_fields
    defaults = {
        name: "" if field.is_required() else field.default for name, field in fields.items()
    }
    values: Json = dict(phases.settings_of(phase)) if phase else defaults
    if not phase and (others := phases_of(visit.db, visit.challenge)):
        values["time_zone"] = others[-1].time_zone
    # Left empty, the release goes on following the other two times.
    usual = phase and phases.usual_release(phase.opens_at, phase.closes_at, phase.time_zone)
    if values["test_release_at"] == usual:
        values["test_release_at"] = None
    for name in ("opens_at", "test_release_at", "closes_at"):
        local = phases.wall_clock(values[name] or None, values["time_zone"])
        values[name] = local.isoformat() if local else ""
    zones = {values["time_zone"]: values["time_zone"]} | _zones()
    return visit.page(
        "admin/phase.html", challenge=visit.challenge, phase=phase, values=values, zones=zones
    )


@cache
def _zones() -> dict[str, str]:
    places = sorted(zone for zone in phases.time_zones() if "/" in zone and "Etc/" not in zone)
    common = {"UTC": "UTC", ANYWHERE_ON_EARTH: "Anywhere on Earth (UTC-12)"}
    return common | {zone: zone.replace("_", " ") for zone in places}
