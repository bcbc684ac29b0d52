"""Keeps every worker's writes, taken together, within GitHub's limits for one account."""

from datetime import UTC, datetime, timedelta

from sqlalchemy.orm import Session

from bot.clock import now
from bot.store.database import upsert
from bot.store.tables import Account

WRITES_PER_HOUR = 480  # GitHub allows 500
WRITES_KEPT_FROM_EDITS = 180  # of those, for new issues and commands
HOUR = 3600
# A worker waits this long for its turn. Any longer, and it had better serve another account.
LONGEST_WAIT = timedelta(seconds=5)


def next_write(session: Session, name: str, interval: float) -> datetime:
    """When the account may next write. That turn is taken if it comes within LONGEST_WAIT."""
    account, present = _locked(session, name), now().timestamp()
    recent = [time for time in account.writes if time > present - HOUR]
    turn = max(present, account.paused_until.timestamp(), recent[-1] + interval if recent else 0)
    if len(recent) >= WRITES_PER_HOUR:
        turn = max(turn, recent[-WRITES_PER_HOUR] + HOUR)
    if turn - present <= LONGEST_WAIT.total_seconds():
        account.writes = [*recent, turn]
    # Until then, workers leave this account's jobs in the queue.
    account.paused_until = datetime.fromtimestamp(turn, UTC)
    return account.paused_until


def wait_for_edits(session: Session, name: str) -> timedelta:
    """How long until the hour's writes leave room to edit a comment again."""
    account, most = session.get(Account, name), WRITES_PER_HOUR - WRITES_KEPT_FROM_EDITS
    if account is None or len(account.writes) < most:
        return timedelta(0)
    return timedelta(seconds=max(account.writes[-most] + HOUR - now().timestamp(), 0))


def paused_until(session: Session, name: str) -> datetime | None:
    """None unless a limit holds the account's jobs back for longer than a turn."""
    account = session.get(Account, name)
    return account.paused_until if account and account.paused_until > now() + LONGEST_WAIT else None


def pause(session: Session, name: str, until: datetime) -> None:
    account = _locked(session, name)
    account.paused_until = max(account.paused_until, until)


def _locked(session: Session, name: str) -> Account:
    session.execute(upsert(session, Account).values(name=name, paused_until=now(), writes=[]).on_conflict_do_nothing())
    return session.get_one(Account, name, with_for_update=True)
