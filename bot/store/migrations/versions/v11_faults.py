"""Outages are counted apart, a second comment is remembered until it is gone, and a sync by threads resumes."""

import sqlalchemy as sa
from alembic import op

revision = "11"
down_revision = "10"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("outages", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("answers", sa.Column("strays", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("repositories", sa.Column("threads_cursor", sa.DateTime()))
    op.execute("UPDATE jobs SET outages = attempts WHERE error LIKE 'Unavailable:%' OR error LIKE 'OperationalError:%'")
