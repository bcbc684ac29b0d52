"""Surges and possible regressions. They are stored so that the pages and the metrics need no model to show them."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store import issues
from bot.store.tables import Alert, StoredIssue

SURGE, REGRESSION = KINDS = ("surge", "regression")
MOST_SHOWN = 5


class Shown(NamedTuple):
    """An alert, with its lead's address and title as they are now."""

    alert: Alert
    url: str
    title: str


def live(session: Session, repository_id: int) -> list[Alert]:
    return list(session.scalars(select(Alert).filter_by(repository_id=repository_id).where(Alert.lapses_at > now())))


def shown(session: Session, repository_id: int) -> list[Shown]:
    """Those that have not lapsed, with the most people first."""
    is_lead = (StoredIssue.repository_id == Alert.repository_id) & (StoredIssue.number == Alert.lead)
    query = (
        select(Alert, StoredIssue.url, StoredIssue.title)
        .join(StoredIssue, is_lead)
        .where(Alert.repository_id == repository_id, Alert.lapses_at > now(), ~StoredIssue.deleted)
        .order_by(Alert.people.desc(), Alert.lead, Alert.kind)
    )
    return [Shown(*row) for row in session.execute(query)]


def replace(session: Session, repository_id: int, alerts: Iterable[Alert]) -> None:
    issues.lock(session, repository_id)
    session.execute(delete(Alert).filter_by(repository_id=repository_id))
    for alert in alerts:
        alert.repository_id = repository_id
        session.add(alert)


def record_label(session: Session, alert: Alert) -> None:
    row = update(Alert).filter_by(repository_id=alert.repository_id, lead=alert.lead, kind=alert.kind)
    session.execute(row.values(labelled=[*alert.labelled, alert.lead]))
