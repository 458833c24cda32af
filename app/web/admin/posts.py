"""Pages and announcements."""

from typing import Annotated

from fastapi import Form, Response

from app.eula.gate import participant_addresses
from app.models.challenges import Post
from app.organising import posts
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext
from scorer import counted

organiser = routes(Access.ORGANISER, "/admin/c/{slug}")
Text = Annotated[posts.PostText, Form()]


class Announcement(posts.PostText, frozen=True):
    by_mail: bool = False


@organiser.get("/posts")
def list_posts(context: Context) -> Response:
    return context.page(
        "admin/posts.html",
        challenge=context.challenge,
        pages=posts.posts_of(context.db, context.challenge, "page"),
        announcements=posts.posts_of(context.db, context.challenge, "announcement"),
    )


@organiser.get("/pages")
def page_form(context: Context) -> Response:
    return context.page("admin/new_post.html", challenge=context.challenge, kind="page")


@organiser.get("/announcements")
def announcement_form(context: Context) -> Response:
    return context.page("admin/new_post.html", challenge=context.challenge, kind="announcement")


@organiser.post("/pages")
def add_page(context: Context, text: Text) -> Response:
    posts.add_post(context.db, context.actor, context.challenge, "page", text)
    return context.done("The page is added.", _list_address(context))


@organiser.post("/announcements")
def announce(context: Context, form: Annotated[Announcement, Form()]) -> Response:
    addresses = participant_addresses(context.db, context.challenge) if form.by_mail else []
    text = posts.PostText(title=form.title, body=form.body)
    posts.add_post(context.db, context.actor, context.challenge, "announcement", text, addresses)
    if not context.site.settings.smtp_url:
        mailing = "Mail is off, so nobody is told of it."
    elif addresses:
        mailing = f"It is being mailed to {counted(len(addresses), 'participant')}."
    else:
        mailing = "Nobody is mailed."
    return context.done(f"The announcement is posted. {mailing}", _list_address(context))


@organiser.get("/posts/{post_id}")
def edit_form(context: Context, post_id: int) -> Response:
    post = posts.get_post(context.db, context.challenge, post_id)
    return context.page(
        "admin/post.html", challenge=context.challenge, post=post, values=_values(post)
    )


@organiser.post("/posts/{post_id}")
def edit(context: Context, post_id: int, text: Text) -> Response:
    db, challenge = context.db, context.challenge
    posts.edit_post(db, context.actor, challenge, post_id, text)
    return context.done("Saved.")


@organiser.post("/posts/{post_id}/delete")
def delete(context: Context, post_id: int) -> Response:
    posts.delete_post(context.db, context.actor, context.challenge, post_id)
    return context.done("Deleted.", _list_address(context))


def _values(post: Post) -> dict[str, str]:
    return {"title": post.title, "body": post.body}


def _list_address(context: RequestContext) -> str:
    return f"/admin/c/{context.challenge.slug}/posts"
