"""The other repositories that each one searches."""

import sqlalchemy as sa
from alembic import op

revision = "15"
down_revision = "14"


def upgrade() -> None:
    op.add_column("repositories", sa.Column("is_guest", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("repositories", sa.Column("former_names", sa.JSON(), nullable=False, server_default="[]"))
    op.create_table(
        "sibling_links",
        sa.Column(
            "repository_id", sa.Integer(), sa.ForeignKey("repositories.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("sibling_id", sa.Integer(), sa.ForeignKey("repositories.id", ondelete="SET NULL")),
        sa.Column("followed_revision", sa.Integer(), nullable=False),
    )
