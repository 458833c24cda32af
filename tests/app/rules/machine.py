"""Random histories of a challenge. The machine checks the portal against its own books."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from sqlalchemy import select

from app.core.actor import ANONYMOUS
from app.core.errors import PortalError
from app.dashboard.progress import progress_in
from app.dashboard.steps import next_step
from app.eula.gate import latest_agreement
from app.eula.paper import approve_on_paper
from app.eula.review import decide
from app.label_fixes.deciding import put_in_force
from app.labels.versions import LabelFix, add_version
from app.leaderboard import board as boards
from app.leaderboard.finalising import finalise
from app.leaderboard.ranking import build_board
from app.models.submissions import Grant, Submission
from app.operations.erasure import delete_account
from app.organising import phases
from app.organising.phase_settings import settings_of
from app.roles import organisers
from app.submissions import changes, choosing, grants
from app.submissions.giving_up import give_up
from app.teams import invitations, teams
from tests.app.rules.world import DAY, PEOPLE, PHASES
from tests.harness.portal import PASSWORD

# The first of each is the likeliest, so that steps often meet on one person and one phase.
people = st.sampled_from([PEOPLE[0], *PEOPLE])
phase_slugs = st.sampled_from([PHASES[0], *PHASES])
picks = st.integers(0, 3)
SETTINGS = {
    "attempts": st.integers(1, 3),
    "attempts_per_day": st.sampled_from([None, 1]),
    "team_size": st.sampled_from([None, 1, 2]),
    "ranking": st.sampled_from(["best", "last"]),
    "feedback": st.sampled_from(["rationed", "none", "score", "full"]),
    "private_part": st.sampled_from(["default", "on", "off"]),
}
HOUR = timedelta(hours=1)


class Entry(NamedTuple):
    phase: str
    sender: str
    members: set[str]
    at: datetime
    # Whether it certainly needed a granted attempt.
    is_granted: bool


def is_done(outcome):
    return not isinstance(outcome, PortalError)


class Histories(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.world, self.admin = world, world.admin
        world.reset()
        # Each person's present teammates, themselves included.
        self.team = {name: {name} for name in PEOPLE}
        self.entries, self.highest_limit = {}, Counter()
        # By phase, how many granted attempts can at most be unspent.
        self.spare = Counter()
        # By person, the phases whose full analysis they could see, or "role" for an organiser's.
        self.informed = defaultdict(set)
        self.organisers, self.revoked, self.disqualified = set(), set(), set()
        self.final, self.fixes, self.checked = {}, 0, None
        self._phases = {}
        # By phase, the entries whose private score can have been seen since it was last reopened.
        self.revealed, self.extended = defaultdict(set), set()

    # What participants do

    @rule(name=people, phase=phase_slugs)
    def submit(self, name, phase):
        receipt = self.world.submit(name, phase, len(self.entries))
        if is_done(receipt):
            is_granted = self._check_accepted(name, phase, receipt)
            self.spare[phase] -= is_granted
            at, members = receipt.received_at, set(self.team[name])
            self.entries[receipt.id] = Entry(phase, name, members, at, is_granted)

    @rule(name=people, phase=phase_slugs)
    def spend_every_attempt(self, name, phase):
        for _ in range(4):
            self.submit(name, phase)
            self.the_rules_hold()

    @rule(name=people, other=people, accept_unranked=st.booleans())
    def team_up(self, name, other, accept_unranked):
        host, guest, do = self.world.actor(name), self.world.actor(other), self.world.do
        do(lambda db, c: teams.create_team(db, host, c, f"Team {name} {len(self.entries)}"))
        state = self._team_state(name)
        if not state or not state.name or other in self.team[name]:
            return
        invited = do(lambda db, c: invitations.invite(db, host, c, guest.email, accept_unranked))
        has_room = not state.size_limit or len(state.members) < state.size_limit
        assert is_done(invited) == has_room or "Too many tries" in str(invited)
        if not has_room:
            self._check_size_is_in_force(len(state.members) + 1)
        received = self._team_state(other).received if self._team_state(other) else []
        for invite in [each for each in received if each.team == state.name]:
            joined = do(lambda db, c, id_=invite.id: teams.accept(db, guest, c, id_))
            assert is_done(joined) == (not invite.obstacle), (joined, invite)
            if is_done(joined):
                self.team[name].add(other)
                self.team[other] = self.team[name]

    @rule(name=people)
    def leave(self, name):
        state = self._team_state(name)
        left = self.world.do(lambda db, c: teams.leave(db, self.world.actor(name), c))
        assert is_done(left) == bool(state and state.name and not state.is_fixed)
        if is_done(left):
            self._part(name)

    @rule(name=people, phase=phase_slugs)
    def give_up(self, name, phase):
        actor = self.world.actor(name)
        self.world.do(lambda db, _: give_up(db, actor, self.world.round(db, phase)))

    @rule(pick=picks, is_withdrawn=st.booleans(), by_organiser=st.booleans())
    def withdraw(self, pick, is_withdrawn, by_organiser):
        if id_ := self._entry(pick):
            actor = self.admin if by_organiser else self.world.actor(self.entries[id_].sender)
            change = self.world.do(
                lambda db, _: changes.set_withdrawn(db, actor, id_, is_withdrawn)
            )
            assert not (is_done(change) and id_ in self.disqualified), "A disqualification is gone"

    @rule(pick=picks, is_chosen=st.sampled_from([True, True, False]))
    def choose(self, pick, is_chosen):
        if id_ := self._entry(pick):
            entry, act = self.entries[id_], choosing.choose if is_chosen else choosing.unchoose
            outcome = self.world.do(lambda db, _: act(db, self.world.actor(entry.sender), id_))
            if is_done(outcome) and is_chosen:
                assert self._choices(entry.phase)[id_].choice in ("own", "scored")

    @rule(name=people)
    def delete_account(self, name):
        """The person then registers again."""
        user_id = self.world.ids[name]
        if is_done(self.world.do(lambda db, _: delete_account(db, self.admin, user_id, PASSWORD))):
            self._part(name)
            assert is_done(self.world.do(lambda db, c: self.world.register_again(db, c, name)))
            self.revoked.discard(name)
            self.organisers.discard(name)

    # What organisers do

    @rule(name=people, phase=phase_slugs)
    def grant(self, name, phase):
        self._grant(name, phase, None)

    @rule(name=people, hours=st.sampled_from([6, 72]))
    def extend(self, name, hours):
        now = self.world.portal.now
        self._grant(name, "first", max(self._phase("first").closes_at, now) + hours * HOUR)

    @rule(name=people, is_used_early=st.booleans())
    def extend_around_the_deadline(self, name, is_used_early):
        """Takes several steps in the order of a real deadline, which chance seldom draws."""
        steps = [
            partial(self.extend, name, 72),
            partial(self.spend_every_attempt, name, "first") if is_used_early else lambda: None,
            partial(self.close, "first"),
            partial(self.publish, "first", True),
        ]
        for step in steps:
            step()
            self.the_rules_hold()

    @rule(name=people)
    def take_back(self, name):
        user_id = self.world.ids[name]
        with self.world.session() as (db, challenge):
            given = grants.grants_of(db, self.admin, challenge, user_id)
            slugs = {self.world.round(db, phase).id: phase for phase in PHASES}
        if given:
            id_ = given[-1].id
            if is_done(
                self.world.do(lambda db, c: grants.take_back(db, self.admin, c, user_id, id_))
            ):
                self.spare[slugs[given[-1].round_id]] -= 1

    @rule(name=people)
    def revoke_or_approve(self, name):
        user_id = self.world.ids[name]
        with self.world.session() as (db, challenge):
            if name in self.revoked:
                approve_on_paper(db, self.admin, challenge, user_id)
            else:
                decide(db, self.admin, latest_agreement(db, user_id, challenge).id, "revoked", "No")
        self.revoked ^= {name}

    @rule(pick=picks)
    def disqualify_or_reinstate(self, pick):
        if not (id_ := self._entry(pick)):
            return
        if id_ in self.disqualified:
            ruling = self.world.do(lambda db, _: changes.reinstate(db, self.admin, id_))
        else:
            ruling = self.world.do(lambda db, _: changes.disqualify(db, self.admin, id_, "Copied"))
        if is_done(ruling):
            self.disqualified ^= {id_}
        if id_ in self.disqualified:
            # Another organiser has an older page open, and the entrant tries their luck.
            self.withdraw(pick, is_withdrawn=True, by_organiser=True)
            self.withdraw(pick, is_withdrawn=False, by_organiser=False)

    @rule(name=people)
    def take_out_of_team(self, name):
        with self.world.session() as (db, challenge):
            for team in teams.teams_of(db, self.world.ids[name]):
                teams.remove_member(db, self.admin, challenge, team.id, self.world.ids[name])
                self._part(name)

    @rule()
    def give_or_take_a_role(self):
        actor = self.world.actor(name := PEOPLE[-1])
        with self.world.session() as (db, challenge):
            if name in self.organisers:
                organisers.remove_organiser(db, self.admin, challenge, actor.id)
            else:
                organisers.add_organiser(db, self.admin, challenge, actor.email)
        self.organisers ^= {name}
        self.informed[name].add("role")

    @initialize(
        first=st.fixed_dictionaries(SETTINGS),
        second=st.fixed_dictionaries(
            {key: SETTINGS[key] for key in ("attempts", "team_size", "private_part")}
        ),
    )
    def set_up(self, first, second):
        self.edit("first", first)
        self.edit("second", second)

    @rule(phase=phase_slugs, values=st.fixed_dictionaries({}, optional=SETTINGS))
    def edit(self, phase, values):
        was_closed = self._phase(phase).has_closed(self.world.portal.now)
        settings = settings_of(self._phase(phase)).model_copy(update=values)
        self.world.do(lambda db, c: phases.save_phase(db, self.admin, c, settings, phase))
        if was_closed and not self._phase(phase).has_closed(self.world.portal.now):
            self.revealed[phase].clear()
        self.highest_limit[phase] = max(self.highest_limit[phase], self._phase(phase).attempts)

    @rule(phase=phase_slugs)
    def close(self, phase):
        self.world.do(lambda db, c: phases.close_now(db, self.admin, c, phase))
        self.wait(hours=1)

    @rule(phase=phase_slugs)
    def reopen(self, phase):
        self.edit(phase, {"closes_at": self.world.portal.now + DAY})

    @rule(phase=phase_slugs, public=st.sampled_from([True, True, False]))
    def publish(self, phase, public):
        self.world.do(lambda db, c: phases.show_leaderboard(db, self.admin, c, phase, public))

    @rule(phase=phase_slugs)
    def finalise(self, phase):
        before = self._ranking(phase)
        if is_done(self.world.do(lambda db, c: finalise(db, self.admin, c, phase))):
            self.final[phase] = before

    @rule(phase=phase_slugs)
    def fix_labels(self, phase):
        self.fixes += 1
        with self.world.session() as (db, challenge):
            with db.writing():
                test_set = self.world.round(db, phase).test_set
                number = add_version(db, test_set, self.world.fixed_labels(self.fixes), "", True)
            put_in_force(db, self.admin, challenge, LabelFix(test_set.id, number))

    @rule(hours=st.sampled_from([1, 24, 48]))
    def wait(self, hours):
        self.world.portal.now += hours * HOUR

    # What holds after each step

    @invariant()
    def the_rules_hold(self):
        # A refused step changes nothing, and so needs no new look.
        moment = self.world.portal.now, self.world.portal.site.revision()
        if moment != self.checked:
            self.the_dashboard_offers_what_is_accepted_and_nothing_else()
            self.a_visitor_sees_what_the_organiser_is_told_is_public()
            self.the_boards_hold_what_they_should()
            self.the_private_part_scores_two_entries_of_each_entrant()
        self.checked = moment

    def the_dashboard_offers_what_is_accepted_and_nothing_else(self):
        dashboards = {name: self._dashboard(name) for name in PEOPLE}
        for name, (rounds, _) in dashboards.items():
            self._note_what_is_seen(name, rounds)
        for name, (rounds, step) in dashboards.items():
            for phase, progress in rounds.items():
                standing = progress.standing
                outcome = self.world.submit(name, phase, len(self.entries), is_kept=False)
                assert is_done(outcome) == standing.can_submit, (name, phase, outcome)
                assert len(standing.spent) <= standing.allowed
                if is_done(outcome):
                    self._check_accepted(name, phase, outcome)
                    assert outcome.unranked == standing.unranked
                    assert standing.is_extended or outcome.attempts_left == standing.left - 1
                elif step.path.endswith(f"submit?phase={phase}"):
                    assert standing.next_attempt_at, (name, step, outcome)
                if self._could_use_a_grant(name, phase):
                    assert is_done(outcome), f"{name} cannot use a granted attempt: {outcome}"

    def a_visitor_sees_what_the_organiser_is_told_is_public(self):
        for phase in PHASES:
            with self.world.session() as (db, _):
                round_ = self.world.round(db, phase)
                is_told_public = not boards.why_hidden(round_.phase, db.now)
                is_seen = boards.may_see_board(db, ANONYMOUS, round_)
            assert is_seen == is_told_public, f"A visitor and the organiser disagree on {phase}"

    def the_boards_hold_what_they_should(self):
        for phase in PHASES:
            ranking = self._ranking(phase)
            assert self.final.get(phase, ranking) == ranking, "A final ranking has moved"
            for id_, rank, _ in ranking:
                assert id_ not in self.disqualified, "A disqualified entry is on the board"
                had_role = any("role" in self.informed[each] for each in self.entries[id_].members)
                assert phase in self.final or not (rank and had_role), "An organiser is ranked"

    def the_private_part_scores_two_entries_of_each_entrant(self):
        for phase in PHASES:
            settings, rows = self._phase(phase), self._choices(phase)
            has_closed = settings.has_closed(self.world.portal.now)
            known = {
                id_
                for id_, row in rows.items()
                if row.choice == "scored" or (row.choice and has_closed)
            }
            assert self.revealed[phase] <= known, "A choice has changed after its score was shown"
            self.revealed[phase] = known
            by_entrant = defaultdict(list)
            for row in rows.values():
                by_entrant[row.team_id or -row.user_id].append(row)
            for own in by_entrant.values():
                chosen = sum(bool(row.choice) for row in own)
                # An extension adds its own entry, and lets its holders pool theirs after the close.
                assert chosen <= 2 or phase in self.extended, "An entrant has three choices"
                has_spare = any(r.status == "active" and not (r.choice or r.unranked) for r in own)
                is_filled = (
                    settings.closes_at and self._has_parts(phase) and phase not in self.final
                )
                assert not (is_filled and has_spare and chosen < 2), "A default is missing"

    # The machine's own books

    def _has_parts(self, phase):
        with self.world.session() as (db, _):
            return bool(self.world.round(db, phase).private_part_id)

    def _choices(self, phase):
        with self.world.session() as (db, _):
            in_round = select(Submission).filter_by(round_id=self.world.round(db, phase).id)
            return {each.id: each for each in db.scalars(in_round)}

    def _check_accepted(self, name, phase, receipt):
        """Checks a new submission, and tells whether it certainly needed a granted attempt."""
        settings, members = self._phase(phase), self.team[name]
        assert name not in self.revoked
        assert not members & self.organisers
        assert not settings.finalised_at
        assert len(members) <= (settings.team_size or len(members))
        if not receipt.unranked:
            harmless = {phase} if settings.feedback == "full" or receipt.part == "public" else set()
            seen = {each: self.informed[each] - harmless for each in members}
            assert not any(seen.values()), f"A ranked entry follows the analysis: {seen}"
        earlier = [each for each in self.entries.values() if each.phase == phase]
        ordinary = [each for each in earlier if each.members & members and not each.is_granted]
        today = [each for each in ordinary if each.at.date() == receipt.received_at.date()]
        needs_grant = (
            settings.has_closed(receipt.received_at)
            or len(ordinary) >= self.highest_limit[phase]
            or len(today) >= (settings.attempts_per_day or 1000)
        )
        assert not needs_grant or self.spare[phase] > 0, f"{name} has passed their attempts"
        return needs_grant

    def _note_what_is_seen(self, name, rounds):
        """Whoever is shown an entry's analysis can tell its sender."""
        for phase, progress in rounds.items():
            for receipt in progress.receipts:
                if receipt.private_result and "role" not in self.informed[name]:
                    is_due = receipt.choice == "scored" or progress.standing.state in (
                        "closed",
                        "final",
                    )
                    assert receipt.choice and is_due, "A private score is shown too early"
                if receipt.feedback == "everything" and "role" not in self.informed[name]:
                    for each in (name, self.entries[receipt.id].sender):
                        self.informed[each].add(phase)

    def _could_use_a_grant(self, name, phase):
        """Tells whether a grant is on record as unused, and nothing else forbids using it."""
        settings, members, now = self._phase(phase), self.team[name], self.world.portal.now
        if name in self.revoked or members & self.organisers:
            return False
        if settings.state(now) not in ("open", "closed") or len(members) > (
            settings.team_size or 3
        ):
            return False
        with self.world.session() as (db, _):
            unused = select(Grant.ends_at).filter_by(
                round_id=self.world.round(db, phase).id, submission_id=None
            )
            ends = db.scalars(unused.where(Grant.user_id.in_(map(self.world.ids.get, members))))
            return any(now < end if end else not settings.has_closed(now) for end in ends)

    def _check_size_is_in_force(self, size):
        """A team size may be refused by a phase that has opened or, between phases, the next."""
        now, known = self.world.portal.now, [self._phase(phase) for phase in PHASES]
        is_any_open = any(each.state(now) == "open" for each in known)
        in_force = [each for each in known if each.opens_at <= now or not is_any_open]
        assert any(size > (each.team_size or size) for each in in_force), "A later size overrides"

    def _grant(self, name, phase, ends_at):
        def grant(db, _):
            round_, user_id = self.world.round(db, phase), self.world.ids[name]
            grants.grant_attempt(db, self.admin, round_, user_id, "A fault", ends_at)

        if is_done(self.world.do(grant)):
            self.spare[phase] += 1
            self.extended |= {phase} if ends_at else set()

    def _part(self, name):
        self.team[name].discard(name)
        self.team[name] = {name}

    def _entry(self, pick):
        return sorted(self.entries)[-1 - pick % len(self.entries)] if self.entries else None

    def _phase(self, slug):
        key = slug, self.world.portal.site.revision()
        if key not in self._phases:
            with self.world.session() as (db, _):
                self._phases[key] = self.world.round(db, slug).phase
        return self._phases[key]

    def _team_state(self, name):
        state = self.world.do(lambda db, c: teams.team_state(db, self.world.actor(name), c))
        return state if is_done(state) else None

    def _dashboard(self, name):
        with self.world.session() as (db, challenge):
            progress = progress_in(db, self.world.actor(name), challenge)
            rounds = {each.round.phase.slug: each for each in progress.current + progress.others}
            return rounds, next_step(challenge, progress)

    def _ranking(self, phase):
        with self.world.session() as (db, _):
            round_ = self.world.round(db, phase)
            kept = boards.get_board(db, self.admin, round_)
            fresh = build_board(db, round_, round_.label_version, kept.view, kept.part)
        assert kept.entries == fresh.entries, f"The kept board of {phase} is out of date"
        return [(each.submission_id, each.rank, each.score) for each in kept.entries]
