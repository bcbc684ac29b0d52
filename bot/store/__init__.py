"""All of seenit's state, in SQLite or PostgreSQL. All SQL is here, and the same queries run on both."""

from sqlalchemy.exc import OperationalError as DatabaseUnavailableError
from sqlalchemy.exc import SQLAlchemyError as DatabaseError
from sqlalchemy.orm import Session

__all__ = ["DatabaseError", "DatabaseUnavailableError", "Session"]
