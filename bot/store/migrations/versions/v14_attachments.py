"""The files that reporters attached, and their masked errors."""

import sqlalchemy as sa
from alembic import op

revision = "14"
down_revision = "13"


def upgrade() -> None:
    op.add_column("repositories", sa.Column("linked_revision", sa.Integer(), nullable=False, server_default="-1"))
    op.create_table(
        "attachments",
        sa.Column(
            "repository_id", sa.Integer(), sa.ForeignKey("repositories.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("url", sa.Text(), primary_key=True),
        sa.Column("posted_at", sa.DateTime(), nullable=False),
        sa.Column("is_news", sa.Boolean(), nullable=False),
        sa.Column("is_settled", sa.Boolean(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("tried_at", sa.DateTime()),
        sa.Column("problem", sa.Text()),
        sa.Column("seen", sa.JSON(), nullable=False),
        sa.Column("excerpts", sa.JSON(), nullable=False),
        sa.Column("chosen", sa.Integer()),
        sa.Column("error", sa.JSON()),
    )
