"""Connections, transactions and migrations."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session

from bot.errors import UserError
from bot.settings.environment import Settings, reveal

# Shorter than the ten seconds that GitHub waits for a webhook's answer.
WAIT_SECONDS = 8
MIGRATION_LOCK = 0x5EE217
# To PostgreSQL, for each process: a whole deployment must fit in the 20 of Heroku's smallest plan. Threads share them,
# so code that holds one must never wait for a second one, or for a model.
CONNECTIONS = 6
# A process that waits to write to SQLite looks again every tenth of a second.
PAUSE_SECONDS = 0.11
MOST_PAUSES = 20
# PostgreSQL ends a write whose process has frozen, since its locks would hold up every other worker.
_END_IF_FROZEN = "SET LOCAL idle_in_transaction_session_timeout = '20s'"

P = ParamSpec("P")
T = TypeVar("T")


class Database:
    def __init__(self, url: URL, connections: int = CONNECTIONS) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgresql_engine(url, connections)
        self.failed_writes = 0
        # SQLite has one writer, and does not serve those that wait in order. Threads queue on this lock instead.
        self._turn_to_write = threading.Lock() if self.is_sqlite else nullcontext()
        self._guard: ContextVar[Callable[[Session], None] | None] = ContextVar("guard", default=None)

    def read(self) -> Session:
        return Session(self.engine, expire_on_commit=False)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction. Keep it short, and never call GitHub inside it."""
        engine = self.engine.execution_options(begin="BEGIN IMMEDIATE")
        try:
            with self._turn_to_write, Session(engine, expire_on_commit=False) as session, session.begin():
                if not self.is_sqlite:
                    session.connection().exec_driver_sql(_END_IF_FROZEN)
                yield session
                if guard := self._guard.get():
                    guard(session)
        except DBAPIError:
            self.failed_writes += 1
            raise

    @contextmanager
    def guarded(self, guard: Callable[[Session], None]) -> Iterator[None]:
        """Meanwhile, `guard` runs last in each of this thread's writes, and may raise to undo it."""
        token = self._guard.set(guard)
        try:
            yield
        finally:
            self._guard.reset(token)

    def query(self, step: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One reading step, in a session of its own."""
        with self.read() as session:
            return step(session, *args, **kwargs)

    def commit(self, step: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One writing step, in a transaction of its own."""
        with self.write() as session:
            return step(session, *args, **kwargs)

    def give_way(self) -> None:
        """For a long run of writes, which would starve other processes on SQLite. Waits while they are writing."""
        if not self.is_sqlite:
            return
        with self.engine.connect() as connection:

            def version() -> object:
                with connection.begin():
                    return connection.scalar(text("PRAGMA data_version"))

            for _ in range(MOST_PAUSES):
                before = version()
                time.sleep(PAUSE_SECONDS)
                if version() == before:
                    return

    def migrate(self) -> None:
        config = AlembicConfig()
        config.set_main_option("script_location", "bot.store:migrations")
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current and current not in known:
            raise UserError("The database was written by a newer version of seenit: upgrade seenit")
        if current != known[0]:
            with self.write() as session:
                if not self.is_sqlite:
                    session.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": MIGRATION_LOCK})
                config.attributes["connection"] = session.connection()
                command.upgrade(config, "head")


def open_database(settings: Settings) -> Database:
    # Should every quick job and the slow one be waiting for a row, one connection is left to renew their leases.
    database = Database(_url(settings), max(CONNECTIONS, settings.worker_threads + 2))
    database.migrate()
    return database


def sqlite_file(settings: Settings) -> Path | None:
    url = _url(settings)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


def upsert(session: Session, table: Any) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can take an ON CONFLICT clause, which both databases spell alike."""
    return sqlite.insert(table) if session.get_bind().dialect.name == "sqlite" else postgresql.insert(table)


def _url(settings: Settings) -> URL:
    address = reveal(settings.database_url)
    if not address:
        return URL.create("sqlite", database=str(_private_folder(settings.home) / "seenit.db"))
    try:
        url = make_url(re.sub(r"^postgres(?:ql)?(?:\+\w+)?://", "postgresql+psycopg://", address.strip()))
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "sqlite"):
        raise UserError("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE")
    return url


def _private_folder(home: Path) -> Path:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot use {home} as seenit's folder ({error.strerror}): set SEENIT_HOME") from None
    return home


def _postgresql_engine(url: URL, connections: int) -> Engine:
    options = {"pool_pre_ping": True, "pool_size": 4, "max_overflow": connections - 4, "pool_timeout": WAIT_SECONDS}
    return create_engine(url, hide_parameters=True, connect_args={"connect_timeout": 4}, **options)


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": WAIT_SECONDS})

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.isolation_level = None  # the driver's own BEGIN comes too late to take the write lock
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))

    return engine
