"""An answer's flags become a state, and a job remembers when it was published."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

_LASTING_STATE = """CASE WHEN dismissed = 'someone deleted the comment' THEN 'deleted'
    WHEN dismissed IS NOT NULL THEN 'withdrawn' WHEN saw_filing THEN 'open' ELSE 'unseen' END"""


def upgrade() -> None:
    op.add_column("jobs", sa.Column("published_at", sa.DateTime()))
    op.add_column("answers", sa.Column("state", sa.Text(), nullable=False, server_default="unseen"))
    op.add_column("answers", sa.Column("resumes", sa.Text()))
    op.execute(f"UPDATE answers SET state = {_LASTING_STATE}")
    op.execute("UPDATE answers SET resumes = state, state = 'muted' WHERE muted")
    op.execute("UPDATE answers SET resumes = state, state = 'requested' WHERE requested AND NOT muted")
    for flag in ("saw_filing", "requested", "muted", "dismissed"):
        op.drop_column("answers", flag)
