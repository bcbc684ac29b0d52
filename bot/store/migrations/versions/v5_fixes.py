"""What GitHub knows of an issue's fix: its milestone, the pull request that closed it, and the release."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.add_column("issues", sa.Column("milestone", sa.Text()))
    op.add_column("issues", sa.Column("milestone_closed_at", sa.DateTime()))
    op.add_column("issues", sa.Column("closing_pull_request", sa.Integer()))
    op.add_column("issues", sa.Column("release", sa.Text()))
    op.add_column("issues", sa.Column("released_at", sa.DateTime()))
    op.add_column("issues", sa.Column("fix_checked_at", sa.DateTime()))
