"""Sessions on the pages, what has been forgotten, and the state of the Action's cache."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "departures",
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("github_id", sa.BigInteger(), primary_key=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "action_caches",
        sa.Column(
            "repository_id", sa.Integer(), sa.ForeignKey("repositories.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("masking", sa.Text(), nullable=False),
        sa.Column("issues_cursor", sa.DateTime()),
        sa.Column("comments_cursor", sa.DateTime()),
    )
