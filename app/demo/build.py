"""Fills a new installation through the same use cases that the pages call."""

import io
import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np

import app.operations.tables  # noqa: F401
import scorer
from app.accounts.models import User
from app.accounts.registration import NewAccount, add_account
from app.accounts.tokens import create_token
from app.catalogue.rounds import get_round
from app.core.actor import COMMAND_LINE, Actor
from app.core.settings import Settings
from app.core.site import Db, Site
from app.demo.data import Labels, guesses, write_dataset
from app.eula.review import approve_on_paper
from app.eula.signing import upload_signed
from app.importing.datasets import import_dataset
from app.leaderboard.references import add_scored
from app.submissions.submitting import Details, submit

_CHALLENGE = '''
name = "FERA demo"
summary = "A made-up challenge with the rules and sizes of FERA 2011."
description = """
The real GEMEP-FERA videos are licensed, so this demo has **random labels and no videos**.
Its scores say nothing about any method. Everything else works as in a real challenge.
"""
eula = """
This is a demo, and there is no data to license. A real EULA would say something like:

1. I use the data only for this challenge.
2. I work at an academic or other public institution.
3. I do not pass the data on.
"""
'''
_SKILLS = (0.7, 0.67, 0.64, 0.56, 0.52, 0.45, 0.41, 0.33, 0.24)


def build_demo(folder: Path, address: str) -> tuple[Site, str]:
    """The installation, and the text that says how to use it."""
    site = Site(Settings(data_dir=folder / "data", public_url=address), is_demo=True)
    rng, samples = np.random.default_rng(2011), folder / "samples"
    hidden = write_dataset(folder / "dataset", rng)
    (folder / "dataset" / "challenge.toml").write_text(_CHALLENGE, "utf-8")
    _write_samples(samples, hidden, rng)
    logins = {role: secrets.token_hex(8) for role in ("organiser", "participant", "waiting")}
    with site.session() as db:
        challenge, _ = import_dataset(db, COMMAND_LINE, folder / "dataset")
        organiser, participant, waiting = (_account(db, *login) for login in logins.items())
        approve_on_paper(db, COMMAND_LINE, challenge, participant.user_id)
        upload_signed(db, waiting, challenge, 1, io.BytesIO(_signed_copy()))
        token = create_token(db, COMMAND_LINE, participant.user_id, "Demo")
        rounds = {kind: get_round(db, COMMAND_LINE, challenge.slug, kind, None) for kind in hidden}
        for number, skill in enumerate(rng.permutation(_SKILLS), 1):
            entrant = _account(db, f"entrant{number}", secrets.token_hex(8))
            approve_on_paper(db, COMMAND_LINE, challenge, entrant.user_id)
            for kind, round_ in rounds.items():
                files = _zipped(guesses(hidden[kind], skill, rng))
                submit(db, entrant, round_, files, Details(method="Made-up predictions"), db.now)
        for kind, round_ in rounds.items():
            files = _zipped(guesses(hidden[kind], 0, rng))
            add_scored(db, replace(organiser, is_admin=True), round_, "Random guesses", files)
    lines = [
        f"FERA demo, with made-up data: {address}",
        "",
        f"  Participant  participant@example.org  {logins['participant']}",
        f"  Organiser    organiser@example.org    {logins['organiser']}",
        f"  In review    waiting@example.org      {logins['waiting']}",
        "",
        f"  Participant's API token  {token}",
        f"  Files to upload          {samples}",
        "",
        "Ctrl+C stops the demo and deletes its data.",
    ]
    return site, "\n".join(lines)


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


def _zipped(labels: Labels) -> list[scorer.Upload]:
    file = io.BytesIO()
    scorer.write_submission(file, labels)
    return [scorer.Upload("predictions.zip", file)]


def _write_samples(folder: Path, hidden: dict[str, Labels], rng: np.random.Generator) -> None:
    folder.mkdir()
    (folder / "signed-eula.pdf").write_bytes(_signed_copy())
    for kind, truth in hidden.items():
        scorer.write_submission(folder / f"{kind}-first.zip", guesses(truth, 0.45, rng))
        better = guesses(truth, 0.62, rng)
        confidences = {
            video: (value + rng.normal(0, 0.4, value.shape)).round(3)
            for video, value in better.items()
            if kind == "au"
        }
        scorer.write_submission(folder / f"{kind}-second.zip", better, confidences or None)
        scorer.write_submission(folder / f"{kind}-faulty.zip", dict(list(better.items())[:-2]))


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
