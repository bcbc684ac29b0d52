"""A stored thread may be a discussion."""

import sqlalchemy as sa
from alembic import op

revision = "13"
down_revision = "12"


def upgrade() -> None:
    op.add_column("issues", sa.Column("kind", sa.Text(), nullable=False, server_default="issue"))
    op.add_column("issues", sa.Column("category", sa.Text()))
    op.add_column("issues", sa.Column("category_slug", sa.Text()))
    op.add_column("issues", sa.Column("answer_id", sa.BigInteger()))
    op.add_column("issues", sa.Column("accepted_at", sa.DateTime()))
    op.add_column("issues", sa.Column("accepted_by", sa.Text()))
    op.add_column("comments", sa.Column("reply_to", sa.BigInteger()))
    op.add_column("repositories", sa.Column("discussions_cursor", sa.DateTime()))
    op.add_column("repositories", sa.Column("discussions_after", sa.Text()))
    op.add_column("repositories", sa.Column("discussions_pass_at", sa.DateTime()))
    op.add_column("action_caches", sa.Column("discussion_checked", sa.Integer()))
