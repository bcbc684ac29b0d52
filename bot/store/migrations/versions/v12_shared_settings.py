"""The settings that an owner shares between its repositories."""

import sqlalchemy as sa
from alembic import op

revision = "12"
down_revision = "11"


def upgrade() -> None:
    op.add_column("repositories", sa.Column("shared_settings_text", sa.Text()))
