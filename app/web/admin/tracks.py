"""Adding, changing and removing a challenge's tracks."""

from typing import Annotated

from fastapi import Form, Response

import scorer
from app.challenges.lookup import get_track
from app.challenges.stored_sets import has_data
from app.organising import rule_form
from app.organising.removing import remove_track
from app.organising.tracks import TrackSlug, add_track, set_track
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")


@organiser.get("/new-track")
def creation_form(context: Context, start: str = "") -> Response:
    if not start:
        return context.page(
            "admin/track_choice.html",
            challenge=context.challenge,
            presets={name: scorer.describe(rules) for name, rules in scorer.presets().items()},
            own=rule_form.OWN_TITLES,
        )
    return _rules_page(
        context,
        rule_form.starting_rules(start),
        start=start,
        track=None,
        short_name="" if start in rule_form.OWN_RULES else start,
    )


@organiser.post("/new-track")
def add(context: Context, start: str, short_name: Annotated[TrackSlug, Form()]) -> Response:
    rules = rule_form.from_fields(rule_form.starting_rules(start), context.form)
    track = add_track(context.db, context.actor, context.challenge, short_name, rules)
    notice = f"The track is added. In a data set, its folder is {track.slug}/."
    return context.done(notice, _settings_address(context))


@organiser.get("/rules/{track_slug}")
def edit_form(context: Context, track_slug: str) -> Response:
    track = get_track(context.db, context.challenge, track_slug)
    return _rules_page(context, track.rules, track=track, has_data=has_data(context.db, track))


@organiser.post("/rules/{track_slug}")
def edit(context: Context, track_slug: str) -> Response:
    db, challenge = context.db, context.challenge
    with db.writing():
        before = get_track(db, challenge, track_slug).rules
        rules = rule_form.from_fields(before, context.form)
        track = set_track(db, context.actor, challenge, track_slug, rules)
    notice = "The track is saved."
    if rules.breakdowns != before.breakdowns and has_data(db, track):
        notice += " The breakdowns change when you upload the test labels again."
    return context.done(notice, _settings_address(context))


@organiser.post("/rules/{track_slug}/remove")
def remove(context: Context, track_slug: str) -> Response:
    remove_track(context.db, context.actor, context.challenge, track_slug)
    return context.done("The track is removed.", _settings_address(context))


def _rules_page(context: RequestContext, rules: scorer.Rules, **more: object) -> Response:
    return context.page(
        "admin/track.html",
        200,
        challenge=context.challenge,
        fields=rule_form.fields_for(rules),
        values=rule_form.as_fields(rules),
        description=scorer.describe(rules),
        **more,
    )


def _settings_address(context: RequestContext) -> str:
    return f"/admin/c/{context.challenge.slug}"
