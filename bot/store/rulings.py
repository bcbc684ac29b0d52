"""Which of seenit's comments maintainers have confirmed, and which they have rejected."""

from datetime import timedelta

from sqlalchemy import Connection, bindparam, delete, select
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store.database import upsert
from bot.store.tables import Answer, Ruling
from models.policy import Rulings

# Old ones lapse, so that a threshold which they raised until seenit fell silent comes down again.
COUNT_FOR = timedelta(days=180)
MOST_COUNTED = 100

# Built once, because every triage runs it.
_RECENT = (
    select(Ruling.confirmed)
    .where(Ruling.repository_id == bindparam("id"), Ruling.answered_at > bindparam("since"))
    .order_by(Ruling.number.desc())
    .limit(MOST_COUNTED)
)


def load(connection: Connection, repository_id: int) -> Rulings:
    recent = list(connection.scalars(_RECENT, {"id": repository_id, "since": now() - COUNT_FOR}))
    return Rulings(confirmed=sum(recent), rejected=len(recent) - sum(recent))


def record(session: Session, answer: Answer, confirmed: bool | None) -> None:
    """None takes an earlier ruling back."""
    key = {"repository_id": answer.repository_id, "number": answer.number}
    session.execute(delete(Ruling).filter_by(**key))
    if confirmed is not None:
        row = upsert(session, Ruling).values(**key, confirmed=confirmed, answered_at=answer.created_at)
        session.execute(row.on_conflict_do_nothing())
