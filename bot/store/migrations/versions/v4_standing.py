"""What decides whose word counts: roles, who closed an issue, and when a post's advice was last edited."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"

# Schema 1 stored a missing association as NONE. These repositories were only imported, and have no other.
_SAY_NOBODY = """SELECT id FROM repositories r WHERE synced_at IS NULL AND switched_on_at IS NULL
    AND NOT EXISTS (SELECT 1 FROM issues WHERE repository_id = r.id AND association <> 'NONE')
    AND NOT EXISTS (SELECT 1 FROM comments WHERE repository_id = r.id AND association <> 'NONE')"""


def upgrade() -> None:
    op.create_table(
        "roles",
        sa.Column(
            "repository_id", sa.Integer(), sa.ForeignKey("repositories.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("login", sa.Text(), primary_key=True),
        sa.Column("is_maintainer", sa.Boolean(), nullable=False),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
    )
    op.add_column("issues", sa.Column("closed_by", sa.Text()))
    op.add_column("corrections", sa.Column("by_reporter", sa.Boolean(), nullable=False, server_default=sa.false()))
    for table in ("issues", "comments"):
        op.add_column(table, sa.Column("advice_edited_at", sa.DateTime()))
    op.execute("UPDATE comments SET advice_edited_at = updated_at WHERE updated_at > created_at")
    op.execute(
        """UPDATE corrections SET by_reporter = TRUE WHERE kind = 'duplicate' AND EXISTS (
            SELECT 1 FROM issues i WHERE i.repository_id = corrections.repository_id AND i.number = corrections.number
            AND i.author = corrections.author AND i.association NOT IN ('OWNER', 'MEMBER', 'COLLABORATOR'))"""
    )
    for (repository_id,) in op.get_bind().execute(sa.text(_SAY_NOBODY)).all():
        for table in ("issues", "comments"):
            op.execute(f"UPDATE {table} SET association = '' WHERE repository_id = {repository_id:d}")
    # The next sync lists the issues again, to learn who closed them, and stored models read their marks again.
    op.execute("UPDATE repositories SET issues_cursor = NULL, revision = revision + 1")
    op.execute("UPDATE issues SET revision = (SELECT revision FROM repositories WHERE id = issues.repository_id)")
