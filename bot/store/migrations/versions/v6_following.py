"""What keeps comments true: how far changes have been followed, edits that wait their turn, and late logs."""

import sqlalchemy as sa
from alembic import op

revision = "6"
down_revision = "5"


def upgrade() -> None:
    op.add_column("repositories", sa.Column("followed_revision", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("urgency", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("answers", sa.Column("new_error_at", sa.DateTime()))
    op.add_column("citations", sa.Column("digest", sa.Text()))
    # Stored models read their issues again, and the upgrade itself edits no comment.
    op.execute("UPDATE repositories SET revision = revision + 1, followed_revision = revision + 1")
    op.execute("UPDATE issues SET revision = (SELECT revision FROM repositories WHERE id = issues.repository_id)")
