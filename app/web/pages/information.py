"""What anyone can read about a challenge."""

from fastapi import Response

import scorer
from app.challenges.catalogue import list_challenges, phases_of, tracks_of
from app.challenges.models import Challenge
from app.challenges.posts import get_post, posts_of
from app.web.access import Access, routes
from app.web.visit import Visit, Visiting

public = routes(Access.PUBLIC)


@public.get("/")
def home(visit: Visiting) -> Response:
    challenges = list_challenges(visit.db, visit.actor)
    if len(challenges) == 1:
        return _front_page(visit, challenges[0])
    return visit.page("challenges.html", challenges=challenges, target="")


@public.get("/c/{slug}")
def challenge_home(visit: Visiting) -> Response:
    return _front_page(visit, visit.challenge)


def _front_page(visit: Visit, challenge: Challenge) -> Response:
    phases = phases_of(visit.db, challenge)
    still_to_close = [phase for phase in phases if not phase.has_closed(visit.db.now)]
    return visit.page(
        "challenge/home.html",
        challenge=challenge,
        tracks=tracks_of(visit.db, challenge),
        phases=phases,
        featured=next(iter(still_to_close or phases[::-1]), None),
        pages=posts_of(visit.db, challenge, "page"),
        announcements=posts_of(visit.db, challenge, "announcement"),
    )


@public.get("/c/{slug}/posts/{post_id}")
def read_post(visit: Visiting, post_id: int) -> Response:
    post = get_post(visit.db, visit.challenge, post_id)
    return visit.page("challenge/post.html", challenge=visit.challenge, post=post)


@public.get("/c/{slug}/format")
def file_format(visit: Visiting) -> Response:
    return visit.page(
        "challenge/format.html",
        challenge=visit.challenge,
        tracks=tracks_of(visit.db, visit.challenge),
        examples=scorer.examples(),
    )
