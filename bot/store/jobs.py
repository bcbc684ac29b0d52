"""The durable record of what there is to do. Celery's messages only name a job, and its lease is the lock."""

import uuid
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from enum import IntEnum
from typing import Any, Literal

from sqlalchemy import ColumnElement, bindparam, case, delete, func, literal, or_, select, update
from sqlalchemy.orm import Session, defer

from bot.clock import now
from bot.store.database import Database, upsert
from bot.store.tables import Account, Job, Repository, UtcTime

Kind = Literal[
    "delivery",
    "issue",
    "sync",
    "retrain",
    "reactions",
    "follow",
    "close",
    "attachments",
    "check_siblings",
    "sync_siblings",
]
Lane = Literal["quick", "slow"]

# A job whose holder has been silent this long is taken over.
LEASE = timedelta(seconds=25)
# A message that no worker has taken in this time is presumed lost.
PUBLISH_AGAIN_AFTER = timedelta(seconds=10)
# GitHub can resend a delivery for three days.
KEEP_DONE = timedelta(days=7)
KEEP_PARKED = timedelta(days=90)

_AFRESH = {"attempts": 0, "outages": 0}
_HOLDER = select(Job.holder).filter_by(id=bindparam("id"))


class Urgency(IntEnum):
    SOMEONE_WAITS = 0
    FOLLOW = -1
    EDIT = -2  # of a comment that is already there


def add_delivery(session: Session, guid: str, event: str, payload: dict[str, Any]) -> None:
    """One that is already here changes nothing."""
    values = _values("delivery", f"delivery:{guid}", {"event": event, "body": payload}) | {"delivery": guid}
    session.execute(upsert(session, Job).values(values).on_conflict_do_nothing())


def add(
    session: Session,
    kind: Kind,
    repository: Repository,
    number: int | None = None,
    delivery: str | None = None,
    urgency: Urgency = Urgency.SOMEONE_WAITS,
) -> str:
    """Asks for a job. If it is running, it runs once more afterwards, since it may have missed the news."""
    key = key_of(kind, repository, number)
    owner = {"repository_id": repository.id, "account": repository.account, "delivery": delivery}
    is_pending = Job.state == "pending"
    again = owner | {
        "state": "pending",
        "generation": Job.generation + 1,
        "attempts": case((is_pending, Job.attempts), else_=0),
        "outages": case((is_pending, Job.outages), else_=0),
        "run_at": case((is_pending & (Job.attempts == 0) & (Job.urgency >= urgency), Job.run_at), else_=now()),
        "urgency": case((is_pending & (Job.urgency > urgency), Job.urgency), else_=int(urgency)),
    }
    insert = upsert(session, Job).values(_values(kind, key, {"number": number}) | owner | {"urgency": int(urgency)})
    session.execute(insert.on_conflict_do_update(index_elements=[Job.key], set_=again))
    return key


def add_edits(session: Session, repository: Repository, numbers: Iterable[int]) -> None:
    for number in sorted(numbers):  # so that two writers never wait for each other's rows
        add(session, "issue", repository, number, urgency=Urgency.EDIT)


def key_of(kind: Kind, repository: Repository, number: int | None = None) -> str:
    return f"{kind}:{repository.id}" + ("" if number is None else f":{number}")


def lane_of(key: str) -> Lane:
    return "quick" if key.partition(":")[0] in ("delivery", "issue", "follow", "close", "check_siblings") else "slow"


def find(session: Session, key: str) -> Job | None:
    return session.scalar(select(Job).filter_by(key=key))


def due(session: Session, lane: Lane, count: int) -> list[Job]:
    """Deliveries go first: every triage should see the issues that came in the same burst."""
    query = select(Job).options(defer(Job.payload)).where(Job.lane == lane, _is_due())
    in_order = query.order_by(Job.kind != "delivery", Job.urgency.desc(), Job.run_at, Job.id)
    return list(session.scalars(in_order.limit(count)))


def mark_published(session: Session, keys: list[str], published_before: datetime) -> list[str]:
    """Those of the keys that are now the caller's to publish, because no other process has done so lately."""
    is_unpublished = or_(Job.published_at.is_(None), Job.published_at < published_before)
    free = select(Job.id).where(Job.key.in_(keys), is_unpublished).with_for_update(skip_locked=True)
    marked = set(session.scalars(update(Job).where(Job.id.in_(free)).values(published_at=now()).returning(Job.key)))
    return [key for key in keys if key in marked]


def mark_unpublished(session: Session, key: str) -> None:
    session.execute(update(Job).filter_by(key=key).values(published_at=None))


def claim(database: Database, key: str, *, even_if_early: bool = False) -> Job | None:
    """None if it is done, held by another worker, or not due."""
    with database.write() as session:
        mark_unpublished(session, key)
        is_ready = (Job.state == "pending") & _is_free() if even_if_early else _is_due()
        return _hold(session, (Job.key == key) & is_ready)


def add_and_hold(session: Session, kind: Kind, repository: Repository) -> Job | None:
    """For someone who does the work themselves. None if a worker is at it."""
    key = key_of(kind, repository)
    if session.scalar(select(Job.id).where(Job.key == key, ~_is_free())):
        return None
    return _hold(session, (Job.key == add(session, kind, repository)) & _is_free())


def renew(session: Session, job: Job) -> bool:
    """False if another worker has taken the job over."""
    held = update(Job).filter_by(id=job.id, holder=job.holder).values(held_until=now() + LEASE)
    return session.scalar(held.returning(Job.id)) is not None


def is_held(session: Session, job: Job) -> bool:
    """Like `renew`, but it takes no lock."""
    return session.connection().scalar(_HOLDER, {"id": job.id}) == job.holder


def finish(session: Session, job: Job) -> None:
    state = case((Job.generation == job.generation, "done"), else_="pending")
    # A delivery's payload holds issue text, which must not outlive the issue.
    _release(session, job, state=state, **_AFRESH, error=None, payload={} if job.kind == "delivery" else job.payload)


def postpone(
    session: Session, job: Job, until: datetime, error: str | None, *, counts: bool, is_outage: bool = False
) -> None:
    tries = {"attempts": job.attempts - (not counts), "outages": job.outages + is_outage}
    run_at = case((Job.urgency > job.urgency, literal(now(), UtcTime)), else_=literal(until, UtcTime))
    _release(session, job, run_at=run_at, error=error, **tries)


def put_off(session: Session, keys: list[str], until: datetime) -> None:
    session.execute(update(Job).where(Job.key.in_(keys)).values(run_at=until))


def park(session: Session, job: Job, error: str) -> None:
    """If it was asked for again while it ran, it starts afresh instead."""
    if session.scalar(select(Job.generation).filter_by(id=job.id).with_for_update()) == job.generation:
        _release(session, job, state="parked", error=error, run_at=now())
    else:
        _release(session, job, **_AFRESH, error=error, run_at=now())


def parked(session: Session) -> list[Job]:
    return list(session.scalars(select(Job).filter_by(state="parked").order_by(Job.id)))


def in_trouble(session: Session, repository_id: int) -> list[Job]:
    """Those that are parked or have failed and will run again. A delivery belongs to no repository yet."""
    has_failed = (Job.state == "parked") | ((Job.state == "pending") & Job.error.is_not(None))
    is_ours = or_(Job.repository_id.is_(None), Job.repository_id == repository_id)
    return list(session.scalars(select(Job).where(has_failed, is_ours).order_by(Job.id)))


def retry(session: Session, job_id: int) -> None:
    session.execute(update(Job).filter_by(id=job_id, state="parked").values(state="pending", **_AFRESH, run_at=now()))


def revive(session: Session, repository_id: int, error_names: Collection[str]) -> None:
    """Retries the repository's quick jobs, and the deliveries, that one of those errors parked."""
    for job in in_trouble(session, repository_id):
        if job.lane == "quick" and (job.error or "").partition(":")[0] in error_names:
            retry(session, job.id)


def pending(session: Session, kind: Kind) -> list[Job]:
    return list(session.scalars(select(Job).filter_by(kind=kind, state="pending").order_by(Job.id)))


def counts(session: Session) -> list[tuple[str, str, int]]:
    """(kind, state, how many)"""
    rows = session.execute(select(Job.kind, Job.state, func.count()).group_by(Job.kind, Job.state))
    return [(kind, state, count) for kind, state, count in rows]


def longest_wait(session: Session) -> timedelta:
    """How long the oldest quick job that could run has been waiting for a worker. Edits are meant to wait."""
    waiting = select(Job.run_at).where(Job.lane == "quick", Job.urgency > Urgency.EDIT, _is_due())
    oldest = session.scalar(waiting.order_by(Job.run_at).limit(1))
    return now() - oldest if oldest else timedelta(0)


def prune(session: Session) -> None:
    for state, age in (("done", KEEP_DONE), ("parked", KEEP_PARKED)):
        session.execute(delete(Job).filter_by(state=state).where(Job.run_at < now() - age))


def _values(kind: Kind, key: str, payload: dict[str, Any]) -> dict[str, Any]:
    fresh = {"state": "pending", "generation": 0, "attempts": 0, "run_at": now()}
    return fresh | {"key": key, "kind": kind, "lane": lane_of(key), "payload": payload}


def _is_free() -> ColumnElement[bool]:
    return or_(Job.held_until.is_(None), Job.held_until < now())


def _is_due() -> ColumnElement[bool]:
    paused = select(Account.name).where(Account.paused_until > now())
    may_call_github = or_(Job.account.is_(None), Job.account.not_in(paused))
    return (Job.state == "pending") & (Job.run_at <= now()) & _is_free() & may_call_github


def _hold(session: Session, which: ColumnElement[bool]) -> Job | None:
    # The attempt counts from its start, so a job that kills its worker every time is parked too.
    held = {"holder": uuid.uuid4().hex, "held_until": now() + LEASE, "attempts": Job.attempts + 1}
    return session.scalar(update(Job).where(which).values(held).returning(Job))


def _release(session: Session, job: Job, **values: Any) -> None:
    free = {"holder": None, "held_until": None, "published_at": None}
    session.execute(update(Job).filter_by(id=job.id, holder=job.holder).values(**free, **values))
