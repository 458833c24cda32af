"""A challenge from its creation to the open benchmark, with nothing but browsers and a clock."""

import csv
import hashlib
import io
import json

from playwright.sync_api import expect

from app.accounts.registration import NewAccount, add_account
from app.core.actor import COMMAND_LINE
from tests.browser import steps
from tests.browser.visitor import file_of
from tests.harness import data
from tests.harness.portal import BENCHMARK, CLOSES, OPENS, PASSWORD, RELEASE

ORGANISER = "organiser@example.org"
NAME, TEAM = "Faces 2030", "联合团队"
BOARD = "/c/faces/tracks/emotion/leaderboard?phase=challenge"
TEST_VIDEOS = "/c/faces/tracks/emotion/downloads/test"


def test_a_challenge_from_creation_to_benchmark(stage):
    portal = stage.portal
    organiser, guest = stage.guest(), stage.guest()
    become_the_first_organiser(organiser, portal)
    write_the_call(organiser)
    upload_the_data(organiser, portal)
    add_phases(organiser)
    preview_and_publish(organiser, guest)

    leader, partner, soloist = (enrol(stage, role) for role in ("Leader", "Partner", "Soloist"))
    approve_all(organiser)
    form_a_team(leader, partner)

    portal.now = OPENS
    train_before_the_release(soloist)
    portal.now = RELEASE
    download_the_test_videos(soloist)
    compete(leader, partner, soloist)
    announce(organiser, soloist, portal)
    fix_labels(organiser, soloist)

    portal.now = CLOSES
    close_and_publish(organiser, soloist, guest)
    final_export = export_and_finalise(organiser)
    hand_in_a_paper(soloist, organiser)

    portal.now = BENCHMARK
    steps.submit(partner, "Emotions", data.emotions(0), "After the deadline")
    partner.sees("Benchmark · 1 attempt left")
    guest.follow("Benchmark")
    assert steps.ranking(guest) == [("1", TEAM)]
    assert export(organiser, "Ranking as CSV") == final_export


def become_the_first_organiser(organiser, portal):
    with portal.site.session() as db:
        account = NewAccount(email=ORGANISER, password=PASSWORD, is_admin=True)
        add_account(db, COMMAND_LINE, account)
    steps.log_in(organiser, ORGANISER)
    organiser.sees("Set up two-step login")
    code = portal.code(organiser.page.locator("#key").inner_text())
    organiser.send("Turn on", {"Code from the app": code, "Your password": PASSWORD})
    recovery_code = organiser.page.locator("#codes").inner_text().split()[0]
    organiser.follow("Carry on")
    organiser.press("Log out")
    steps.log_in(organiser, ORGANISER)
    organiser.send("Log in", {"Code": recovery_code})


def write_the_call(organiser):
    organiser.follow("New challenge")
    organiser.send("Create the challenge", {"Name": NAME, "Short name": "faces"})
    texts = {"Summary": "Two tasks on faces.", "Description": "## Call\nEveryone is **welcome**."}
    organiser.follow("Edit the texts")
    organiser.send("Save the texts", texts)
    organiser.follow("Settings", "Replace the starter EULA with your own")
    organiser.send("Publish as version 2", {"Text": "For research only."})
    organiser.follow("Pages and news", "New page")
    organiser.send("Add the page", {"Page title": "Workshop", "Page text": "Held in spring."})


def upload_the_data(organiser, portal):
    folder = data.write_dataset(portal.folder / "dataset")
    files = data.files_in(data.zip_folder(folder))
    faulty = files | {next(n for n in files if n.endswith("-emotion.dat")): b"boredom"}
    for content, reply in ((faulty, "boredom"), (files, "The data is checked and loaded.")):
        organiser.follow("Data and labels")
        organiser.sees("No data yet.", within=organiser.card("Action units"))
        archive = file_of("dataset.zip", data.zip_of(content))
        organiser.send("Upload the data set", {"Data set archive": archive})
        organiser.sees(reply)
    assert organiser.table("Counts of Emotions")[-1] == ["All videos", "2", "54", "80", "136"]


def add_phases(organiser):
    challenge = {"Opening": OPENS, "Test release": RELEASE, "Deadline": CLOSES}
    organiser.follow("Phases and results")
    for name, times in (("Challenge", challenge), ("Benchmark", {"Opening": BENCHMARK})):
        organiser.follow("Add a phase")
        typed = {label: f"{instant:%Y-%m-%dT%H:%M}" for label, instant in times.items()}
        organiser.send("Save the phase", {"Name": name, "Short name": name.lower(), **typed})
        organiser.sees("The phase is saved.")


def preview_and_publish(organiser, guest):
    organiser.follow("Settings")
    organiser.press("Preview as a participant")
    organiser.sees("what an approved participant would see", "“Challenge” opens on")
    organiser.page.go_back()
    organiser.lacks("what an approved participant would see")
    assert guest.open("/c/faces").status == 404
    organiser.press("Publish the challenge")
    organiser.sees("All is set")
    guest.open("/")
    guest.sees("Two tasks on faces.", "Everyone is welcome.", "1 Mar 2030, 03:00 UTC")
    guest.follow("Workshop")
    guest.sees("Held in spring.")
    guest.follow("EULA")
    guest.sees("For research only.")


def enrol(stage, role):
    visitor = stage.guest()
    steps.register(visitor, stage.portal, f"{role.lower()}@example.org", role)
    visitor.follow("Sign the EULA")
    steps.hand_in_eula(visitor, steps.scan(visitor))
    return visitor


def approve_all(organiser):
    organiser.follow("EULAs")
    organiser.find("button", "Tick all").click()
    organiser.press("Approve the ticked")
    organiser.sees("3 approved.")


def form_a_team(leader, partner):
    leader.follow("Dashboard", "Form a team")
    leader.send("Create the team", {"Team name": TEAM})
    leader.send("Invite", {"Email address to invite": "partner@example.org"})
    partner.follow("Dashboard", "Answer the invitation")
    partner.press("Join the team")
    partner.sees("Leader", "Partner", within=partner.card(TEAM))


def downloaded(visitor, split):
    visitor.follow("Dashboard")
    card = visitor.card("Emotions")
    content = visitor.download(f"faces-emotion-{split}.zip", card)
    visitor.sees(hashlib.sha256(content).hexdigest(), within=card)
    return list(data.files_in(content))


def train_before_the_release(visitor):
    assert any(name.endswith("train_001-emotion.dat") for name in downloaded(visitor, "train"))
    visitor.sees("Released on 1 Mar 2030, 02:00 UTC")
    expect(visitor.find("link", "Check and submit")).to_have_count(0)
    assert visitor.page.request.get(TEST_VIDEOS).status == 403


def download_the_test_videos(visitor):
    names = downloaded(visitor, "test")
    assert sum(name.endswith(".avi") for name in names) == 134
    assert not [name for name in names if name.endswith(".dat")]


def compete(leader, partner, soloist):
    steps.submit(leader, "Emotions", data.emotions(40), "First try")
    steps.submit(partner, "Emotions", data.emotions(5), "Second try")
    leader.follow("Dashboard")
    leader.sees("0 of 2 attempts left", within=leader.card("Emotions"))
    assert [row[2] for row in leader.table("History")] == ["First try", "Second try"]
    steps.submit(soloist, "Emotions", data.emotions(20), "Alone")
    soloist.lacks("Confusion matrix:")
    soloist.open(BOARD)
    soloist.sees("hidden until the organisers publish it")
    soloist.lacks(TEAM)


def announce(organiser, reader, portal):
    organiser.follow("Overview", NAME, "Pages and news", "New announcement")
    organiser.send("Announce", {"Headline": "A label fix", "Announcement": "Scores will move."})
    organiser.sees("Mail is off, so nobody is told of it.")
    reader.follow(NAME)
    reader.sees("A label fix", "Scores will move.")
    assert not any("Scores will move." in each.body for each in portal.mails("soloist@example.org"))


def fix_labels(organiser, soloist):
    """The new labels are the soloist's predictions, so the two entries change places."""
    organiser.follow("Data and labels")
    organiser.follow("Upload a split or a label fix", within=organiser.card("Emotions"))
    fix = {"Test labels, with or without videos": file_of("fix.zip", data.emotions(20))}
    organiser.send("Upload", fix)
    assert [row[:4] for row in organiser.table("Challenge")] == [
        ["Soloist", "2", "1", "up 1"],
        [TEAM, "1", "2", "down 1"],
    ]
    soloist.follow("Dashboard")
    assert soloist.table("History")[0][-1] != "1.0000"
    organiser.press("Put version 2 in force and rescore")
    soloist.follow("Dashboard")
    assert soloist.table("History")[0][-1] == "1.0000"
    soloist.sees("1 of 2 attempts left", within=soloist.card("Emotions"))


def close_and_publish(organiser, soloist, guest):
    soloist.follow("Dashboard")
    expect(soloist.find("link", "Check and submit")).to_have_count(0)
    soloist.follow("Emotions, attempt 1")
    soloist.insist("Show the full analysis")
    soloist.sees("Confusion matrix: overall")
    guest.open(BOARD)
    guest.sees("hidden until the organisers publish it")
    organiser.follow("Overview", "Publish the leaderboard of “Challenge”")
    organiser.agree("Publish the leaderboard", organiser.card("Challenge"))
    guest.open(BOARD)
    assert steps.ranking(guest) == [("1", "Soloist"), ("2", TEAM)]


def export(organiser, link):
    organiser.follow("Overview", NAME, "Phases and results")
    organiser.follow("Emotions", within=organiser.card("Challenge"))
    return organiser.download(link).decode("utf-8-sig")


def export_and_finalise(organiser):
    organiser.agree("Make the ranking final", organiser.card("Challenge"))
    organiser.sees("The ranking is final.")
    table = export(organiser, "Ranking as CSV")
    assert [row["name"] for row in csv.DictReader(io.StringIO(table))] == ["Soloist", TEAM]
    assert TEAM in json.dumps(json.loads(organiser.download("Ranking as JSON")), ensure_ascii=False)
    assert b"Soloist & " in organiser.download("Classes as LaTeX")
    organiser.sees("Hardest videos")
    return table


def hand_in_a_paper(author, organiser):
    author.follow("Dashboard", "Upload your paper")
    paper = {"Title": "One method", "Paper as PDF": file_of("paper.pdf", data.PDF)}
    author.send("Upload the paper", paper)
    author.sees("Thank you for taking part.")
    organiser.follow("Papers")
    assert organiser.download("One method") == data.PDF
