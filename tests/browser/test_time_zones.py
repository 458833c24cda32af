"""A browser's zone never moves a deadline, and every time names its zone."""

import pytest

from tests.harness.portal import TWO_PHASES

IN_KOLKATA = TWO_PHASES.replace(
    'name = "Challenge"', 'name = "Challenge"\ntime_zone = "Asia/Kolkata"'
)


@pytest.mark.parametrize(
    ("zone", "local_deadline"),
    [("Pacific/Kiritimati", "1 Mar 2030, 17:00"), ("Pacific/Pago_Pago", "28 Feb 2030, 16:00")],
)
def test_saving_a_phase_unchanged_leaves_its_deadline(stage, zone, local_deadline):
    organiser = stage.logged_in(stage.portal.load(IN_KOLKATA).organiser(), timezone_id=zone)
    organiser.open("/admin/c/fera2011/phases")
    organiser.follow("Edit", within=organiser.card("Challenge"))
    assert organiser.field("Deadline").input_value() == "2030-03-01T08:30"
    organiser.press("Save the phase")
    organiser.sees("The phase is saved.", "1 Mar 2030, 08:30 Asia/Kolkata")
    organiser.follow("Audit log")
    organiser.sees("phase.added")
    organiser.lacks("phase.changed")
    organiser.open("/")
    organiser.sees("1 Mar 2030, 08:30 Asia/Kolkata", f"{local_deadline} your time")
