"""Whether the database takes writes, and whether all of it can be read."""

import secrets
import shutil
from pathlib import Path

from sqlalchemy import Table, delete, select
from sqlalchemy.exc import DBAPIError

from bot.store import DatabaseError, jobs
from bot.store.database import Database
from bot.store.tables import Base, Job, ModelPart

FULL, DAMAGED, UNWRITABLE = "the disk is full", "the database is damaged", "the database cannot be written"
# More than a delivery usually takes, since a small write can fit where a delivery no longer does.
PROBE_BYTES = 64 << 10
LEAST_FREE_BYTES = 1 << 20

_CAUSES = {
    "SQLITE_FULL": FULL,
    "SQLITE_IOERR_WRITE": f"{UNWRITABLE}: the disk is full or failing, or a size limit is reached",
    "SQLITE_CORRUPT": DAMAGED,
    "SQLITE_CORRUPT_INDEX": DAMAGED,
    "SQLITE_NOTADB": DAMAGED,
    "53100": FULL,  # PostgreSQL's codes
    "XX001": DAMAGED,
    "XX002": DAMAGED,
}


def cause_of(error: Exception) -> str | None:
    """In words that anyone may see. None unless it is the disk or damage."""
    original = getattr(error, "orig", None)
    return _CAUSES.get(getattr(original, "sqlite_errorname", None) or getattr(original, "sqlstate", None) or "")


def is_disk_full(file: Path | None) -> bool:
    return file is not None and file.parent.is_dir() and shutil.disk_usage(file.parent).free < LEAST_FREE_BYTES


def write_problem(database: Database) -> str | None:
    """Stores a delivery and removes it in one transaction, so that the disk is written and no worker sees it."""
    guid = f"probe-{secrets.token_hex(8)}"
    try:
        with database.write() as session:
            jobs.add_delivery(session, guid, "ping", {"filler": secrets.token_hex(PROBE_BYTES // 2)})
            session.execute(delete(Job).filter_by(key=f"delivery:{guid}"))
    except DatabaseError as error:
        return cause_of(error) or UNWRITABLE
    return None


def damaged_parts(database: Database) -> list[str]:
    """Reads every row, so it takes as long as a backup."""
    is_file_sound = not database.is_sqlite or _passes(database, "integrity_check")
    damaged = [
        f"the table {name}"
        for name, table in Base.metadata.tables.items()
        if not (is_file_sound or _passes(database, f'integrity_check("{name}")')) or not _is_readable(database, table)
    ]
    return damaged or ([] if is_file_sound else ["the file's own structure"])


def _passes(database: Database, pragma: str) -> bool:
    try:
        with database.engine.connect() as connection:
            return connection.exec_driver_sql(f"PRAGMA {pragma}").scalars().all() == ["ok"]
    except (DBAPIError, UnicodeDecodeError):
        return False


def _is_readable(database: Database, table: Table) -> bool:
    at_once = 1 if table is ModelPart.__table__ else 200
    try:
        with database.read() as session:
            for _ in session.execute(select(table).execution_options(yield_per=at_once)):
                pass
    except DBAPIError as error:
        if error.connection_invalidated:  # an outage says nothing about the table
            raise
        return False
    except (ValueError, TypeError):  # a value that is no longer JSON or a time
        return False
    return True
