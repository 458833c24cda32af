"""Fills a new installation through the same use cases that the pages call."""

import io
import secrets
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator as Random

import app.operations.tables  # noqa: F401
import scorer
from app.accounts.registration import NewAccount, add_account
from app.accounts.tokens import create_token
from app.challenges.rounds import get_round
from app.core.actor import COMMAND_LINE, Actor
from app.core.settings import Settings
from app.core.site import Db, Site
from app.demo.data import Labels, guesses, write_dataset, write_track
from app.demo.features import write_features
from app.eula.paper import approve_on_paper
from app.eula.signing import upload_signed
from app.importing.challenge_file import read_challenge_file
from app.importing.datasets import import_dataset
from app.leaderboard.references import add_scored
from app.models.accounts import User
from app.models.challenges import Challenge, Round, Track
from app.submissions.details import Details
from app.submissions.submitting import submit
from scorer.datasets.layout import CHALLENGE_FILE

_SKILLS = (0.7, 0.67, 0.64, 0.56, 0.52, 0.45, 0.41, 0.33, 0.24)
_WILD_SIZES = {"train": 14, "val": 4, "test": 18}
_ROLES = ("organiser", "participant", "researcher", "waiting")


def build_demo(folder: Path, address: str) -> tuple[Site, str]:
    """Returns the installation, and the text that says how to use it."""
    site = Site(Settings(data_dir=folder / "data", public_url=address), is_demo=True)
    rng, samples = np.random.default_rng(2011), folder / "samples"
    samples.mkdir()
    (samples / "signed-eula.pdf").write_bytes(_signed_copy())
    logins = {role: secrets.token_hex(8) for role in _ROLES}
    with site.session() as db:
        organiser, participant, researcher, waiting = (_account(db, *it) for it in logins.items())
        entrants = [_account(db, f"entrant{n}", secrets.token_hex(8)) for n in range(1, 10)]
        fera, fera_labels = _load_fera(db, folder / "dataset", rng)
        wild, wild_labels = _load_wild(db, folder / "wild", rng)
        for challenge, hidden, person, rivals in (
            (fera, fera_labels, participant, entrants),
            (wild, wild_labels, researcher, entrants[:4]),
        ):
            for each in (person, *rivals):
                approve_on_paper(db, COMMAND_LINE, challenge, each.user_id)
            for slug, labels in hidden.items():
                round_ = get_round(db, COMMAND_LINE, challenge.slug, slug, None)
                _fill_leaderboard(
                    db, round_, labels, replace(organiser, is_admin=True), rivals, rng
                )
                _write_samples(samples, round_.track, labels, rng)
        upload_signed(db, waiting, fera, 1, io.BytesIO(_signed_copy()))
        token = create_token(db, COMMAND_LINE, participant.user_id, "Demo")
    lines = [
        f"FERA demo, with made-up data: {address}",
        "",
        f"  Participant  participant@example.org  {logins['participant']}",
        f"  Organiser    organiser@example.org    {logins['organiser']}",
        f"  In review    waiting@example.org      {logins['waiting']}",
        f"  Wild faces   researcher@example.org   {logins['researcher']}",
        "",
        f"  Participant's API token  {token}",
        f"  Files to upload          {samples}",
        "",
        "Ctrl+C stops the demo and deletes its data.",
    ]
    return site, "\n".join(lines)


def _load_fera(db: Db, folder: Path, rng: Random) -> tuple[Challenge, dict[str, Labels]]:
    hidden = write_dataset(folder, rng)
    write_features(folder)
    shutil.copyfile(Path(__file__).with_name("fera.toml"), folder / CHALLENGE_FILE)
    vouching = replace(COMMAND_LINE, confirms_all=True)  # for the file of features
    return import_dataset(db, vouching, folder).challenge, hidden


def _load_wild(db: Db, folder: Path, rng: Random) -> tuple[Challenge, dict[str, Labels]]:
    folder.mkdir()
    shutil.copyfile(Path(__file__).with_name("wild.toml"), folder / CHALLENGE_FILE)
    hidden = {
        slug: write_track(folder / slug, scorer.rules_from_dict(keys), _WILD_SIZES, rng)
        for slug, keys in read_challenge_file(folder).tracks.items()
    }
    return import_dataset(db, COMMAND_LINE, folder).challenge, hidden


def _fill_leaderboard(
    db: Db, round_: Round, labels: Labels, organiser: Actor, entrants: list[Actor], rng: Random
) -> None:
    rules = round_.track.rules
    for entrant, skill in zip(entrants, rng.permutation(_SKILLS), strict=False):
        files = _zipped(guesses(labels, skill, rng, rules), rules)
        submit(db, entrant, round_, files, Details(method="Made-up predictions"), db.now)
    files = _zipped(guesses(labels, 0, rng, rules), rules)
    add_scored(db, organiser, round_, "Random guesses", files)


def _account(db: Db, role: str, password: str) -> Actor:
    account = NewAccount(
        email=f"{role}@example.org",
        password=password,
        name=f"Demo {role}".replace("entrant", "entrant ").replace("waiting", "applicant"),
        institution="Demo institute",
        country="Nowhere",
        is_admin=role == "organiser",
    )
    return db.find(User, add_account(db, COMMAND_LINE, account)).as_actor


def _zipped(labels: Labels, rules: scorer.Rules) -> list[scorer.Upload]:
    file = io.BytesIO()
    scorer.write_submission(file, labels, protocol=rules)
    return [scorer.Upload("predictions.zip", file)]


def _write_samples(folder: Path, track: Track, truth: Labels, rng: Random) -> None:
    """Writes a fair submission, a better one, and one that lacks two videos."""
    rules = track.rules

    def write(name: str, labels: Labels, confidences: Labels | None = None) -> None:
        path = folder / f"{track.slug}-{name}.zip"
        scorer.write_submission(path, labels, confidences, protocol=rules)

    write("first", guesses(truth, 0.45, rng, rules))
    better, confidences = guesses(truth, 0.62, rng, rules), None
    if rules.kind.takes_confidences:
        confidences = {
            video: (labels + rng.normal(0, 0.4, labels.shape)).round(3)
            for video, labels in better.items()
        }
    write("second", better, confidences)
    write("faulty", dict(list(better.items())[:-2]))


def _signed_copy() -> bytes:
    """A one-line PDF."""
    text = "BT /F1 18 Tf 72 760 Td (Demo: a stand-in for a signed EULA) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
    )
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010d} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()
