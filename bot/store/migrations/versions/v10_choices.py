"""Choices on the pages can be undone, and start no comment."""

import sqlalchemy as sa
from alembic import op

revision = "10"
down_revision = "9"


def upgrade() -> None:
    op.add_column("corrections", sa.Column("replaced", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("answers", sa.Column("judged", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("answers", sa.Column("set_aside", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("issues", sa.Column("judged_revision", sa.Integer()))
