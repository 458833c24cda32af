"""What a leaderboard and a receipt say about those behind an entry."""

import pytest
from sqlalchemy import update

from app.accounts.tokens import create_token
from app.challenges.rounds import get_round
from app.core.actor import COMMAND_LINE, Actor
from app.leaderboard.board import own_rank
from app.models.challenges import Challenge
from tests.app.teams.steps import form_team
from tests.harness.data import emotions
from tests.harness.forms import form_on
from tests.harness.portal import CLOSES, PASSWORD, text_of

PAGE = "/c/fera2011/tracks/emotion/leaderboard"
PHASE = "/admin/c/fera2011/phases/challenge"
ORGANISERS = "/admin/c/fera2011/organisers"


def working_at(portal, name, institution):
    person = portal.person(name)
    person.do("/account/profile", name=name, institution=institution, country="Somewhere")
    return person


def institutions(viewer):
    return [entry["institution"] for entry in viewer.board()["entries"]]


def test_institutions_and_code_links_are_on_the_page_and_in_the_exports(portal):
    ada = working_at(portal, "ada", "=Imperial & <Co>")
    ada.scored(emotions(1), data={"code_url": "https://example.org/code"})
    members = [working_at(portal, *each) for each in (("b", "Delft"), ("c", "Oulu"), ("d", "Oulu"))]
    form_team(*members)
    members[1].scored(emotions(9))
    guest = portal.guest()
    assert institutions(guest) == ["=Imperial & <Co>", "Delft; Oulu"]
    page = guest.get(PAGE)
    assert "ada =Imperial & <Co> Code" in text_of(page)
    assert '<a href="https://example.org/code" rel="nofollow ugc noopener">' in page.text
    exports = "tracks/emotion/exports"
    table = guest.api("GET", f"{exports}/leaderboard.csv").content.decode("utf-8-sig").splitlines()
    assert table[0] == (
        "rank,name,method,score,interval_low,interval_high,tied_with_leader,person_independent,"
        "person_specific,submitted_at,paper_url,label_version,institution,code_url,unranked,"
        "code_checked"
    )
    assert table[1].endswith(",'=Imperial & <Co>,https://example.org/code,,false")
    for name in ("leaderboard.json", "leaderboard.tex", "classes.csv"):
        assert "Delft; Oulu" in guest.api("GET", f"{exports}/{name}").text


def test_a_final_ranking_freezes_institutions_until_an_account_is_deleted(contest):
    organiser, alone = contest.organiser(), working_at(contest, "a", "Geneva")
    members = [working_at(contest, *each) for each in (("b", "Delft"), ("c", "Oulu"))]
    form_team(*members)
    alone.scored(emotions(1))
    members[0].scored(emotions(9))
    contest.now = CLOSES
    organiser.do(f"{PHASE}/finalise")
    for person in (alone, *members):
        person.do("/account/profile", name="Moved", institution="Elsewhere", country="Somewhere")
    assert institutions(organiser) == ["Geneva", "Delft; Oulu"]
    for person in (alone, members[0]):
        person.do("/account/delete", password=PASSWORD)
    assert institutions(organiser) == ["", "Oulu"]


def test_registering_again_puts_no_institution_on_an_old_entry(portal):
    person = working_at(portal, "a", "Geneva")
    person.scored(emotions(1))
    person.do("/account/delete", password=PASSWORD)
    assert institutions(working_at(portal, "a", "Elsewhere")) == [""]


@pytest.mark.parametrize("role", ["organiser", "administrator"])
def test_whoever_runs_a_challenge_takes_no_rank_in_it(portal, role):
    admin, promoted, other = portal.organiser(), portal.person("promoted"), portal.person("other")
    promoted.scored(emotions(1))
    other.scored(emotions(9))
    assert other.ranking() == [(1, "promoted"), (2, "other")]
    if role == "organiser":
        admin.do(ORGANISERS, email=promoted.email)
    else:
        admin.do(f"/admin/accounts/{promoted.id}/change/promote")
    assert other.ranking() == [(1, "other"), (None, "promoted")]
    assert "promoted Unranked: an organiser's entry" in other.text(PAGE)


def test_a_former_organisers_new_submissions_take_no_rank(portal):
    admin, person = portal.organiser(), portal.person("a")
    admin.do(ORGANISERS, email=person.email)
    admin.do(f"{ORGANISERS}/{person.id}/remove")
    with portal.site.session() as db:
        person.token = create_token(db, COMMAND_LINE, person.id, "new")
    assert person.scored(emotions(0), data={"accept_unranked": "true"})["unranked"] == "organiser"
    assert person.ranking() == [(None, "a")]


def test_a_change_of_role_leaves_a_final_ranking_alone(contest):
    admin, before, after = contest.organiser(), contest.person("before"), contest.person("after")
    before.scored(emotions(1))
    after.scored(emotions(9))
    contest.now = CLOSES
    admin.do(ORGANISERS, email=before.email)
    admin.do(f"{PHASE}/finalise")
    admin.do(f"{ORGANISERS}/{before.id}/remove")
    admin.do(ORGANISERS, email=after.email)
    assert admin.ranking() == [(1, "after"), (None, "before")]


def test_ones_own_rank_is_known_only_where_the_board_is_seen(contest):
    first, second, mate, idle = (contest.person(name) for name in "abcd")
    form_team(second, mate)
    first.scored(emotions(1))
    second.scored(emotions(9))

    def ranks():
        with contest.site.session() as db:
            actors = [Actor(person.id) for person in (first, mate, idle)]
            round_ = get_round(db, actors[0], "fera2011", "emotion", None)
            return [own_rank(db, actor, round_) for actor in actors]

    assert ranks() == [None, None, None]
    contest.organiser().do(f"{PHASE}/leaderboard?public=true")
    assert ranks() == [(1, 2, None, "whole"), (2, 2, "Team", "whole"), None]


def test_the_receipt_says_how_to_cite_the_challenge(portal):
    person, citation = portal.person("a"), "@inproceedings{fera, title={<b>Faces</b> & more}}"
    page = f"/submissions/{person.scored(emotions(1))['id']}"
    assert "Cite the challenge" not in person.text(page)
    with portal.site.session() as db, db.writing():
        db.execute(update(Challenge).values(bibtex=citation))
    assert f"Cite the challenge {citation}" in person.text(page)


def test_one_teammates_old_form_does_not_erase_the_others_description(portal):
    one, other = portal.person("a"), portal.person("b")
    form_team(one, other)
    page = f"/submissions/{one.scored(emotions(1))['id']}"
    old = form_on(one, page)
    form_on(other, page).send(description="Two networks")
    refusal = old.send(method="Ensemble")
    assert refusal.status_code == 409
    assert "It is now “Two networks”" in text_of(refusal)
    form_on(one, refusal).send()
    saved = one.submissions()[0]
    assert (saved["method"], saved["description"]) == ("Ensemble", "Two networks")


def test_loading_the_labels_anew_gives_a_former_organiser_no_rank(portal):
    admin, person = portal.organiser(), portal.person("a")
    admin.do(ORGANISERS, email=person.email)
    admin.do(f"{ORGANISERS}/{person.id}/remove")
    admin.do("/admin/c/fera2011/data/emotion/remove")
    portal.load(folder=portal.dataset)
    with portal.site.session() as db:
        person.token = create_token(db, COMMAND_LINE, person.id, "new")
    assert person.scored(emotions(0), data={"accept_unranked": "true"})["unranked"] == "organiser"
