"""Finding a repository, by whatever name or id it is known."""

from typing import Any

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Session

from bot.errors import UserError
from bot.store.database import Database, upsert
from bot.store.tables import Job, Repository

# Built once, because every triage runs it.
_MODEL_AND_REVISION = select(Repository.model_id, Repository.revision).filter_by(id=bindparam("id"))


def everyone(session: Session) -> list[Repository]:
    return list(session.scalars(select(Repository).order_by(Repository.name_key)))


def by_id(session: Session, repository_id: int | None) -> Repository | None:
    return session.get(Repository, repository_id) if repository_id else None


def get(session: Session, repository_id: int) -> Repository:
    return session.get_one(Repository, repository_id)


def by_name(session: Session, name: str) -> Repository | None:
    return session.scalar(select(Repository).filter_by(name_key=name.lower()))


def by_github_id(session: Session, github_id: int) -> Repository | None:
    return session.scalar(select(Repository).filter_by(github_id=github_id))


def choose(session: Session, name: str | None) -> Repository:
    """The one that a user named, or the only one."""
    stored = everyone(session)
    names = ", ".join(repository.name for repository in stored)
    if not stored:
        raise UserError("No repository is stored yet: run `seenit sync OWNER/NAME` or `seenit import PATH`")
    if name is None and len(stored) > 1:
        raise UserError(f"Several repositories are stored, so name one with --repo: {names}")
    if found := stored[0] if name is None else by_name(session, name):
        return found
    raise UserError(f"{name} is not stored. These are: {names}")


def ensure(session: Session, name: str, github_id: int | None = None, installation_id: int | None = None) -> Repository:
    """An imported repository adopts GitHub's id here. From then on the id decides, and its name is left alone."""
    repository = by_github_id(session, github_id) if github_id else None
    if repository is None:
        if (holder := by_name(session, name)) and github_id and holder.github_id not in (None, github_id):
            _set_aside(session, holder)
        session.execute(upsert(session, Repository).values(name=name, name_key=name.lower()).on_conflict_do_nothing())
        repository = session.scalars(select(Repository).filter_by(name_key=name.lower())).one()
    repository.github_id = github_id or repository.github_id
    repository.installation_id = installation_id or repository.installation_id
    session.flush()
    return repository


def model_and_revision(database: Database, repository_id: int) -> tuple[int | None, int]:
    with database.engine.connect() as connection:
        return connection.execute(_MODEL_AND_REVISION, {"id": repository_id}).one()


def rename(session: Session, repository: Repository, name: str) -> None:
    if (holder := by_name(session, name)) and holder.id != repository.id:
        _set_aside(session, holder)
    change(session, repository, name=name, name_key=name.lower())


def change(session: Session, repository: Repository, /, **values: Any) -> None:
    """Updates only these columns, so that a copy that was read earlier overwrites nothing else."""
    session.execute(update(Repository).filter_by(id=repository.id).values(values))
    for column, value in values.items():
        setattr(repository, column, value)


def forget(session: Session, repository: Repository) -> None:
    """Its rows go with it. Deliveries that are still waiting or parked hold its text too."""
    for job in session.scalars(select(Job).filter_by(kind="delivery").where(Job.state != "done")).all():
        about = job.payload["body"].get("repository") or {}
        if about.get("full_name", "").lower() == repository.name_key:
            session.delete(job)
    session.execute(delete(Repository).filter_by(id=repository.id))


def _set_aside(session: Session, repository: Repository) -> None:
    """Another repository has taken its name. It keeps its data, and gets its own name back at its next sync."""
    name = f"{repository.name}.{repository.id}"
    change(session, repository, name=name, name_key=name.lower())
