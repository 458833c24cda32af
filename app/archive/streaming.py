"""Writes the zip as it is sent, so that memory holds one piece of one file."""

import tempfile
import zipfile
from collections.abc import Iterator
from itertools import chain

import scorer
from app.archive.contents import Contents, Member, Scope, contents_of
from app.audit.log import record
from app.core.actor import Actor
from app.core.chunks import Pipe, chunks_of
from app.core.files import read_file
from app.core.site import Db, Site
from app.models.challenges import Challenge
from app.submissions.uploads import load_predictions

_MISSING = "These files were erased or could not be found while this download was made:"


def download_everything(
    db: Db, actor: Actor, challenge: Challenge, scope: Scope
) -> Iterator[bytes]:
    """Checks and records the download at once, and returns the pieces of its zip."""
    contents = contents_of(db, actor, challenge, scope)
    with db.writing():
        record(db, actor, "archive.downloaded", f"{scope} predictions", challenge_id=challenge.id)
    return _zipped(db.site, contents)


def _zipped(site: Site, contents: Contents) -> Iterator[bytes]:
    pipe, missing = Pipe(), []
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, table in contents.tables.items():
            archive.writestr(name, table)
        for member in contents.files:
            chunks = read_file(site, member.key) if member.key else _rewritten(site, member)
            try:
                first = next(chunks, b"")
            except FileNotFoundError:
                missing.append(member.path)
                continue
            with archive.open(member.path, "w", force_zip64=True) as entry:
                for chunk in chain([first], chunks):
                    entry.write(chunk)
                    yield pipe.take()
        if missing:
            archive.writestr("missing.txt", "\n".join([_MISSING, *missing, ""]))
    yield pipe.take()


def _rewritten(site: Site, member: Member) -> Iterator[bytes]:
    """Writes the parsed predictions of an upload that was erased with its sender's account."""
    with tempfile.TemporaryFile(dir=site.scratch) as file:
        with site.session() as db:
            predictions = load_predictions(db, member.submission_id)
        scorer.write_submission(file, predictions)
        yield from chunks_of(file)
