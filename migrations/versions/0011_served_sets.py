"""What has been served with labels, each track's subjects, and tables of names without labels"""

import csv
import io
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_OPEN_SETS = sa.text(
    "SELECT t.challenge_id, c.slug AS challenge, t.slug, t.rules, s.split, s.videos, f.sha256 "
    "FROM training_sets s JOIN tracks t ON t.id = s.track_id "
    "JOIN challenges c ON c.id = t.challenge_id JOIN files f ON f.id = s.archive_id ORDER BY s.id"
).columns(rules=sa.JSON, videos=sa.JSON)
_PARTICIPANTS_DOWNLOADS = sa.text(
    "SELECT DISTINCT e.challenge_id, e.detail FROM audit_events e "
    "JOIN users u ON u.id = e.actor_id WHERE e.action = 'data.downloaded' AND NOT u.is_admin "
    "AND NOT EXISTS (SELECT 1 FROM organisers o "
    "WHERE o.user_id = u.id AND o.challenge_id = e.challenge_id)"
)
_SUBJECTS_IN_FORCE = sa.text(
    "SELECT s.track_id, v.subjects FROM test_sets s JOIN label_versions v "
    "ON v.test_set_id = s.id AND v.number = s.label_version ORDER BY v.id"
).columns(subjects=sa.JSON)
_name_tables = sa.table(
    "name_tables", sa.column("id"), sa.column("track_id"), sa.column("content", sa.LargeBinary)
)


def upgrade() -> None:
    for table in ("training_sets", "test_sets"):
        op.add_column(table, sa.Column("identities", sa.JSON()))
    served_sets = op.create_table(
        "served_sets",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("zip_sha256", sa.Text(), nullable=False, unique=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("classes", sa.JSON(), nullable=False),
        sa.Column("identities", sa.JSON(), nullable=False),
    )
    subject_tables = op.create_table(
        "subject_tables",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("track_id", sa.Integer(), sa.ForeignKey("tracks.id"), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.UniqueConstraint("track_id"),
    )
    op.bulk_insert(served_sets, _served_sets())
    subjects = _subjects_by_track()
    op.bulk_insert(subject_tables, [{"track_id": k, "content": v} for k, v in subjects.items()])
    _drop_labels_from_names(subjects)


def _served_sets() -> list[dict[str, Any]]:
    """Takes a split for served if the audit log has a participant's download of it."""
    downloads = op.get_bind().execute(_PARTICIPANTS_DOWNLOADS).all()
    rows = {}
    for each in op.get_bind().execute(_OPEN_SETS).all():
        ending = f"-{each.slug}-{each.split}.zip"
        if any(id_ == each.challenge_id and ending in detail for id_, detail in downloads):
            noun = "training" if each.split == "train" else "validation"
            names = [each.rules.get(key) for key in ("classes", "targets", "emotions")]
            rows[each.sha256] = {
                "zip_sha256": each.sha256,
                "title": f"the {each.slug} {noun} set of {each.challenge}",
                "classes": next(filter(None, names), [f"AU{n}" for n in each.rules.get("aus", ())]),
                "identities": {
                    video: {"hashes": [sha256] if sha256 else [], "label": ""}
                    for video, sha256 in each.videos.items()
                },
            }
    return list(rows.values())


def _subjects_by_track() -> dict[int, dict[str, Any]]:
    """Takes the newest table of each track, with the test rows of its other test sets."""
    tables: dict[int, dict[str, Any]] = {}
    for track_id, table in op.get_bind().execute(_SUBJECTS_IN_FORCE).all():
        if table:
            earlier = tables.get(track_id, {})
            table["test"] = earlier.get("test", {}) | table.get("test", {})
            for name, cells in earlier.get("columns", {}).items():
                columns = table.setdefault("columns", {})
                columns[name] = cells | columns.get(name, {})
            tables[track_id] = table
    return tables


def _drop_labels_from_names(subjects: dict[int, dict[str, Any]]) -> None:
    """Drops the fourth column, and a whole table if other data has replaced its test set."""
    for id_, track_id, content in op.get_bind().execute(sa.select(_name_tables)).all():
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
        tested = subjects.get(track_id, {}).get("test", {})
        if all(tested.get(row[0]) == row[2] for row in rows[1:] if row[4] == "test"):
            text = io.StringIO()
            csv.writer(text).writerows(row[:3] + row[4:] for row in rows)
            change = _name_tables.update().values(content=text.getvalue().encode("utf-8-sig"))
            op.get_bind().execute(change.where(_name_tables.c.id == id_))
        else:
            op.get_bind().execute(_name_tables.delete().where(_name_tables.c.id == id_))
