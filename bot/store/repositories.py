"""Finding a repository, by whatever name or id it is known."""

from typing import Any

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Session

from bot.errors import UserError
from bot.store import departures, siblings
from bot.store.database import Database, upsert
from bot.store.tables import Job, Repository

# Built once, because every triage runs it.
_MODEL_AND_REVISION = select(Repository.model_id, Repository.revision).filter_by(id=bindparam("id"))


def everyone(session: Session) -> list[Repository]:
    """Without those that are stored only as another's sibling."""
    return list(session.scalars(select(Repository).filter_by(is_guest=False).order_by(Repository.name_key)))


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
    repository = _found_or_made(session, name, github_id, is_guest=False)
    if repository.is_guest:  # its copy lacks its commands and seenit's own comments, so it is read again
        unread = dict.fromkeys(["issues_cursor", "comments_cursor", "threads_cursor", "synced_at"])
        change(session, repository, is_guest=False, **unread)
    repository.installation_id = installation_id or repository.installation_id
    session.flush()
    return repository


def ensure_as_sibling(session: Session, name: str, github_id: int, *, asked_as: str) -> Repository:
    repository = _found_or_made(session, name, github_id, is_guest=True)
    rename(session, repository, name)
    _add_former_name(session, repository, asked_as)
    return repository


def model_and_revision(database: Database, repository_id: int) -> tuple[int | None, int]:
    with database.engine.connect() as connection:
        return connection.execute(_MODEL_AND_REVISION, {"id": repository_id}).one()


def rename(session: Session, repository: Repository, name: str) -> None:
    if (holder := by_name(session, name)) and holder.id != repository.id:
        _set_aside(session, holder)
    before = repository.name
    change(session, repository, name=name, name_key=name.lower())
    _add_former_name(session, repository, before)


def change(session: Session, repository: Repository, /, **values: Any) -> None:
    """Updates only these columns, so that a copy that was read earlier overwrites nothing else."""
    session.execute(update(Repository).filter_by(id=repository.id).values(values))
    for column, value in values.items():
        setattr(repository, column, value)


def follow(session: Session, repository: Repository, name: str, github_id: int, installation_id: int | None) -> bool:
    """Takes what GitHub now says of a stored repository. False if it has been forgotten, which this never undoes."""
    if by_id(session, repository.id) is None:
        return False
    change(session, repository, github_id=github_id, installation_id=installation_id or repository.installation_id)
    rename(session, repository, name)
    return True


def forget(session: Session, repository: Repository, reason: departures.Reason = "forgotten") -> None:
    """Its rows go with it. Deliveries that are still waiting or parked hold its text too."""
    if repository.github_id:
        departures.record(session, "repository", repository.github_id, reason)
    for job in session.scalars(select(Job).filter_by(kind="delivery").where(Job.state != "done")).all():
        if _is_about(job.payload["body"], repository, of_any_installation=reason != "removed"):
            # The row stays, so that the same delivery is not taken again.
            job.state, job.payload, job.holder, job.error = "done", {}, None, None
    siblings.doubt(session, repository)
    session.execute(delete(Repository).filter_by(id=repository.id))
    siblings.drop_unsearched_guests(session)


def _is_about(event: dict[str, Any], repository: Repository, *, of_any_installation: bool) -> bool:
    about, installation = event.get("repository") or {}, event.get("installation")
    installation_id = installation.get("id") if isinstance(installation, dict) else None
    if not of_any_installation and installation_id not in (None, repository.installation_id):
        return False  # it has been installed again
    if about.get("id") and repository.github_id:
        return bool(about["id"] == repository.github_id)
    return bool(about.get("full_name", "").lower() == repository.name_key)


def _set_aside(session: Session, repository: Repository) -> None:
    """Another repository has taken its name. It keeps its data, and gets its own name back at its next sync."""
    name = f"{repository.name}.{repository.id}"
    change(session, repository, name=name, name_key=name.lower())


def _found_or_made(session: Session, name: str, github_id: int | None, *, is_guest: bool) -> Repository:
    repository = by_github_id(session, github_id) if github_id else None
    if repository is None:
        if (holder := by_name(session, name)) and github_id and holder.github_id not in (None, github_id):
            _set_aside(session, holder)
        new = upsert(session, Repository).values(name=name, name_key=name.lower(), is_guest=is_guest)
        session.execute(new.on_conflict_do_nothing())
        repository = session.scalars(select(Repository).filter_by(name_key=name.lower())).one()
    repository.github_id = github_id or repository.github_id
    return repository


def _add_former_name(session: Session, repository: Repository, name: str) -> None:
    """Marks and comments in its siblings go on using it."""
    if name.lower() not in (repository.name_key, *repository.former_names):
        change(session, repository, former_names=[*repository.former_names, name.lower()])
