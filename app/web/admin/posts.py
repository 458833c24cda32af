"""Pages and announcements."""

from typing import Annotated

from fastapi import Form, Response

from app.challenges import posts
from app.eula.gate import participant_addresses
from app.web.access import Access, routes
from app.web.visit import Visiting

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")
Text = Annotated[posts.PostText, Form()]


class Announcement(posts.PostText, frozen=True):
    by_mail: bool = False


@organiser.get("/posts")
def list_posts(visit: Visiting) -> Response:
    return visit.page(
        "admin/posts.html",
        challenge=visit.challenge,
        pages=posts.posts_of(visit.db, visit.challenge, "page"),
        announcements=posts.posts_of(visit.db, visit.challenge, "announcement"),
    )


@organiser.post("/pages")
def add_page(visit: Visiting, text: Text) -> Response:
    posts.add_post(visit.db, visit.actor, visit.challenge, "page", text)
    return visit.done("The page is added.")


@organiser.post("/announcements")
def announce(visit: Visiting, form: Annotated[Announcement, Form()]) -> Response:
    addresses = participant_addresses(visit.db, visit.challenge) if form.by_mail else []
    text = posts.PostText(title=form.title, body=form.body)
    posts.add_post(visit.db, visit.actor, visit.challenge, "announcement", text, addresses)
    return visit.done(f"The announcement is posted. Mails queued: {len(addresses)}.")


@organiser.get("/posts/{post_id}")
def edit_form(visit: Visiting, post_id: int) -> Response:
    post = posts.get_post(visit.db, visit.challenge, post_id)
    return visit.page("admin/post.html", challenge=visit.challenge, post=post)


@organiser.post("/posts/{post_id}")
def edit(visit: Visiting, post_id: int, text: Text) -> Response:
    posts.edit_post(visit.db, visit.actor, visit.challenge, post_id, text)
    return visit.done("Saved.")


@organiser.post("/posts/{post_id}/delete")
def delete(visit: Visiting, post_id: int) -> Response:
    posts.delete_post(visit.db, visit.actor, visit.challenge, post_id)
    return visit.done("Deleted.", f"/admin/c/{visit.challenge.slug}/posts")
