"""What tests of feedback do again and again."""

from sqlalchemy import select

from app.models.labels import Evaluation


def change_evaluations(portal, change):
    with portal.site.session() as db, db.writing():
        for evaluation in db.scalars(select(Evaluation).order_by(Evaluation.id)):
            change(evaluation)
    portal.close()
    portal.restart()


def grant(organiser, person, phase, **fields):
    action = f"/admin/c/fera2011/participants/{person.id}/grant"
    return organiser.do(action, round=f"emotion/{phase}", reason="Power cut", **fields)


def give_up(person, track="emotion", **options):
    reply = person.api("POST", f"tracks/{track}/give-up", **options)
    assert reply.status_code == 200, reply.text
    return reply.json()["submissions"]
