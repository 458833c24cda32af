"""What anyone can read about a challenge."""

from fastapi import Response

import scorer
from app.challenges.lookup import list_challenges, phases_of, tracks_of
from app.challenges.rounds import rounds_of
from app.models.challenges import Challenge
from app.organising.posts import get_post, posts_of
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext

public = routes(Access.PUBLIC)


@public.get("/")
def home(context: Context) -> Response:
    challenges = list_challenges(context.db, context.actor)
    if len(challenges) == 1:
        return _front_page(context, challenges[0])
    return context.page("challenges.html", challenges=challenges, target="")


@public.get("/c/{slug}")
def challenge_home(context: Context) -> Response:
    return _front_page(context, context.challenge)


def _front_page(context: RequestContext, challenge: Challenge) -> Response:
    phases = phases_of(context.db, challenge)
    rounds = rounds_of(context.db, context.actor, challenge.slug)
    still_to_close = [phase for phase in phases if not phase.has_closed(context.db.now)]
    return context.page(
        "challenge/home.html",
        challenge=challenge,
        tracks=tracks_of(context.db, challenge),
        describe=scorer.describe,
        phases=phases,
        with_parts={each.phase_id for each in rounds if each.private_part_id},
        featured=next(iter(still_to_close or phases[::-1]), None),
        pages=posts_of(context.db, challenge, "page"),
        announcements=posts_of(context.db, challenge, "announcement"),
    )


@public.get("/c/{slug}/posts/{post_id}")
def read_post(context: Context, post_id: int) -> Response:
    post = get_post(context.db, context.challenge, post_id)
    return context.page("challenge/post.html", challenge=context.challenge, post=post)


@public.get("/c/{slug}/format")
def file_format(context: Context) -> Response:
    return context.page(
        "challenge/format.html",
        challenge=context.challenge,
        tracks=tracks_of(context.db, context.challenge),
        describe=scorer.describe,
        examples=scorer.examples,
    )
