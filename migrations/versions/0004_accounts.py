"""Former addresses, loose files, what a signed copy was reviewed as, and whom a mail concerns"""

import hashlib
import re

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_PROFILE = ("name", "institution", "country")


def upgrade() -> None:
    _add_tables()
    _part_unconfirmed_from_deleted()
    _retire_deleted_addresses()
    _keep_signers()
    _extend_outbox()
    _link_waiting_mail()


def _add_tables() -> None:
    op.create_table(
        "former_addresses",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("users.id"), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "loose_files",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("is_unwanted", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.UniqueConstraint("key"),
    )
    challenge = sa.ForeignKey("challenges.id", ondelete="CASCADE")
    op.create_table(
        "paper_copies",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("email_digest", sa.Text(), nullable=False),
        sa.Column("challenge_id", sa.Integer(), challenge, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("reviewer_id", sa.Integer(), sa.ForeignKey("users.id")),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("email_digest", "challenge_id"),
    )


def _part_unconfirmed_from_deleted() -> None:
    """Gives an unconfirmed registration of a deleted address a row of its own."""
    connection = op.get_bind()
    returned = (
        "SELECT id, email_digest FROM users WHERE verified_at IS NULL AND deleted_at IS NULL "
        "AND id IN (SELECT user_id FROM audit_events WHERE action = 'account.deleted')"
    )
    copied = (
        "email, name, institution, country, password_hash, is_admin, totp_last_step, created_at"
    )
    statements = (
        "UPDATE users SET email_digest = 'deleted account ' || id WHERE id = :id",
        "INSERT INTO former_addresses (user_id, digest) VALUES (:id, :digest)",
        f"INSERT INTO users (email_digest, disabled_at, {copied}) "
        f"SELECT :digest, disabled_at, {copied} FROM users WHERE id = :id",
        "UPDATE credentials SET user_id = (SELECT id FROM users WHERE email_digest = :digest) "
        "WHERE user_id = :id",
        "UPDATE users SET email = email_digest, name = 'Deleted account', institution = '', "
        "country = '', password_hash = '', deleted_at = (SELECT max(at) FROM audit_events "
        "WHERE action = 'account.deleted' AND user_id = :id) WHERE id = :id",
    )
    for user_id, digest in connection.execute(sa.text(returned)).all():
        for statement in statements:
            connection.execute(sa.text(statement), {"id": user_id, "digest": digest})


def _retire_deleted_addresses() -> None:
    op.execute(
        "INSERT INTO former_addresses (user_id, digest) SELECT id, email_digest FROM users "
        "WHERE deleted_at IS NOT NULL AND email_digest != email ORDER BY id"
    )
    op.execute(
        "UPDATE users SET email_digest = email, disabled_at = NULL WHERE deleted_at IS NOT NULL"
    )
    op.execute(
        "UPDATE agreements SET state = 'erased' WHERE state = 'outdated' "
        "AND user_id IN (SELECT id FROM users WHERE deleted_at IS NOT NULL)"
    )


def _keep_signers() -> None:
    for name in _PROFILE:
        op.add_column("agreements", sa.Column(name, sa.Text(), server_default="", nullable=False))
        op.execute(
            f"UPDATE agreements SET {name} = "
            f"(SELECT {name} FROM users WHERE users.id = agreements.user_id)"
        )


def _extend_outbox() -> None:
    with op.batch_alter_table("outbox", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("credential_id", sa.Integer()))
        table.add_column(sa.Column("about_id", sa.Integer()))
        table.alter_column("next_try_at", nullable=True)
        table.create_index("ix_outbox_credential_id", ["credential_id"])
        table.create_foreign_key(
            "fk_outbox_credential_id", "credentials", ["credential_id"], ["id"], ondelete="CASCADE"
        )
        table.create_foreign_key("fk_outbox_about_id", "users", ["about_id"], ["id"])


def _link_waiting_mail() -> None:
    """Ties each message to its link or person. It goes if the link is dead or the person gone."""
    connection = op.get_bind()
    for mail_id, body in connection.execute(sa.text("SELECT id, body FROM outbox")).all():
        if link := re.search(r"/(?:verify|reset)/(fera_[0-9a-f]{48})\n\n-- \n", body):
            column, value = "credential_id", hashlib.sha256(link[1].encode()).hexdigest()
            search = "SELECT id FROM credentials WHERE digest = :value"
        elif named := re.match(r"(.+) (?:invites you to the team|has joined) “.*\n\n.*/c/", body):
            column, value = "about_id", named[1]
            search = "SELECT id FROM users WHERE name = :value"
        else:
            continue
        found = connection.scalar(sa.text(search), {"value": value})
        change = f"UPDATE outbox SET {column} = :found" if found else "DELETE FROM outbox"
        connection.execute(sa.text(f"{change} WHERE id = :id"), {"found": found, "id": mail_id})
