"""What the pages' sign-in keeps, so that every web process agrees."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store.database import upsert
from bot.store.tables import Secret, SignIn, SignInAttempt

LIFETIME = timedelta(hours=12)
WINDOW = timedelta(minutes=15)
ATTEMPTS_PER_ADDRESS = 5
ATTEMPTS_IN_ALL = 50


def cookie_secret(session: Session) -> str:
    session.execute(upsert(session, Secret).values(name="pages", value=secrets.token_hex(32)).on_conflict_do_nothing())
    return session.get_one(Secret, "pages").value


def count_attempt(session: Session, address: str) -> bool:
    """False if there have been too many."""
    session.get_one(Secret, "pages", with_for_update=True)  # attempts take turns
    session.execute(delete(SignInAttempt).where(SignInAttempt.at < now() - WINDOW))
    recent = session.scalars(select(SignInAttempt.address)).all()
    if recent.count(address) >= ATTEMPTS_PER_ADDRESS or len(recent) >= ATTEMPTS_IN_ALL:
        return False
    session.add(SignInAttempt(address=address))
    return True


def clear_attempts(session: Session, address: str) -> None:
    session.execute(delete(SignInAttempt).filter_by(address=address))


def begin(session: Session) -> str:
    """The new session's token. Only its digest is stored, so a copy of the database opens no session."""
    session.execute(delete(SignIn).where(SignIn.at < now() - LIFETIME))
    token = secrets.token_urlsafe(32)
    session.add(SignIn(digest=_digest(token)))
    return token


def is_live(session: Session, token: str) -> bool:
    found = session.get(SignIn, _digest(token))
    return found is not None and found.at >= now() - LIFETIME


def end(session: Session, token: str) -> None:
    session.execute(delete(SignIn).filter_by(digest=_digest(token)))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
