"""`fera admin verify` finds what has been damaged behind the portal's back."""

from sqlalchemy import delete, select, update

from app.operations.tables import METADATA
from tests.deployment.remote import faults_of
from tests.harness.data import case, emotions
from tests.harness.servers import fera

TABLES = METADATA.tables


def run(portal, statement):
    with portal.site.engine.connect() as connection:
        result = connection.execute(statement)
        return result.scalars().all() if result.returns_rows else None


def change(portal, table, row_id, **values):
    run(portal, update(TABLES[table]).filter_by(id=row_id).values(values))


def test_each_fault_is_named(portal):
    for number in range(6):
        portal.person(f"p{number}").scored(emotions(number + 1))
    assert faults_of(portal) == []
    files = portal.settings.data_dir / "files"
    rotten, lost, *_, in_row, _ = run(portal, select(TABLES["files"].c.key).order_by("id"))
    run(portal, update(TABLES["files"]).filter_by(key=in_row).values(content=b"rot"))
    (files / rotten).write_bytes((files / rotten).read_bytes()[::-1])
    (files / lost).unlink()
    change(portal, "evaluations", 1, score=0.5)
    results = run(portal, select(TABLES["evaluations"].c.result).order_by("id"))
    results[1]["partitions"]["overall"]["score"] += 0.001
    results[2]["partitions"]["overall"]["classes"]["joy"]["score"] = None
    change(portal, "evaluations", 2, result=results[1])
    change(portal, "evaluations", 3, result=results[2])
    parsed = run(portal, select(TABLES["submissions"].c.predictions_file_id).order_by("id"))[3]
    (parsed_key,) = run(portal, select(TABLES["files"].c.key).filter_by(id=parsed))
    change(portal, "files", parsed, content=b"rot")
    run(portal, delete(TABLES["evaluations"]).filter_by(submission_id=5))
    run(portal, delete(TABLES["attempts"]).filter_by(submission_id=6))
    verified = fera("admin", "verify", environment=portal.environment)
    assert (verified.returncode, verified.stdout) == (1, "")
    assert {line.partition(" (")[0] for line in verified.stderr.splitlines()} == {
        f"File {rotten} does not have the SHA-256 on record.",
        f"File {in_row} does not have the SHA-256 on record.",
        f"File {parsed_key} does not have the SHA-256 on record.",
        f"File {lost} is missing.",
        *(f"Submission {id_}, label version 1: the scores on record" for id_ in (1, 2, 3)),
        "Submission 4: the stored predictions are damaged.",
        "Submission 5 has no score.",
        "Submission 6 is not counted against its sender.",
    }


def test_damaged_labels_are_reported_once(portal):
    for handle in ("a", "b"):
        portal.person(handle).scored(case("au"), "au")
    run(portal, update(TABLES["label_versions"]).values(truth=b"rot"))
    portal.close()
    portal.restart()
    assert [fault.partition(": ")[2] for fault in faults_of(portal)] == [
        "label version 1 is damaged."
    ]
