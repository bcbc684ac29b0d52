"""Which repositories seenit may hold. Events come late, twice and out of order, so GitHub has the last word."""

from dataclasses import dataclass
from datetime import datetime

from bot.clock import now
from bot.github.client import GitHub
from bot.github.errors import Forbidden, NotFound
from bot.github.remote import RepositoryInfo
from bot.ingest.payloads import NamedRepository
from bot.store import Session, departures, jobs, repositories
from bot.store.database import Database
from bot.store.tables import Repository


@dataclass(frozen=True, slots=True)
class Installations:
    database: Database
    github: GitHub

    def admit(
        self, named: NamedRepository, installation_id: int | None, received_at: datetime, *, is_added: bool = False
    ) -> Repository | None:
        """Switches on the repository that an event names. None if it has left since."""
        with self.database.read() as session:
            stored = repositories.by_github_id(session, named.id) if named.id else None
            left = departures.find(session, "repository", named.id)
            is_uninstalled = departures.find(session, "installation", installation_id) is not None
        if stored and stored.switched_on_at and (is_uninstalled or installation_id in (None, stored.installation_id)):
            return stored
        if is_uninstalled:
            return None
        name, github_id, as_of = named.full_name, named.id, received_at
        if self.github.is_app or (left and left.reason == "deleted"):  # a deleted repository can be restored
            as_of = now()
            if (info := self._look_up(name, github_id)) is None:
                return None
            github_id, name, installation_id = info.id, info.name, info.installation_id or installation_id
        elif left and left.reason == "removed" and installation_id and not is_added:
            return None
        with self.database.write() as session:
            if _left_since(session, github_id, installation_id, as_of):
                return None
            return _switch_on(session, repositories.ensure(session, name, github_id, installation_id), received_at)

    def reconcile(self, installation_id: int | None, received_at: datetime) -> None:
        """Follows GitHub's list for one installation, or for all."""
        if not self.github.is_app:
            return
        as_of, before = now(), self.database.query(repositories.everyone)
        try:
            listed = list(self.github.installed_repositories(installation_id))
        except NotFound:
            if installation_id is None:
                raise
            listed = []  # it has been uninstalled since
        for info in listed:
            self.database.commit(_adopt, info, as_of, received_at)
        listed_ids = {info.id for info in listed}
        for repository in before:
            is_covered = repository.installation_id and installation_id in (None, repository.installation_id)
            if is_covered and repository.github_id not in listed_ids and self._is_gone(repository):
                self.database.commit(_forget_unless_reinstalled, repository)

    def remove(self, installation_id: int, github_ids: set[int]) -> None:
        """On an event's word alone, for credentials that cannot list an installation."""
        with self.database.write() as session:
            for github_id in github_ids:
                stored = repositories.by_github_id(session, github_id)
                if stored is None:
                    departures.record(session, "repository", github_id, "removed")
                elif stored.installation_id == installation_id:
                    repositories.forget(session, stored, "removed")

    def uninstall(self, installation_id: int) -> None:
        """GitHub never uses an installation's id again, so this needs no second opinion."""
        with self.database.write() as session:
            departures.record(session, "installation", installation_id, "deleted")
            for repository in repositories.everyone(session):
                if repository.installation_id == installation_id:
                    repositories.forget(session, repository, "removed")

    def _look_up(self, name: str, github_id: int | None) -> RepositoryInfo | None:
        remote = self.github.repository(name, github_id)
        try:
            return remote.info() if remote.has_credentials else None
        except (NotFound, Forbidden):
            return None

    def _is_gone(self, repository: Repository) -> bool:
        """A list can be cut short or shift while it is read, so GitHub is asked about this one by itself."""
        try:
            info = self.github.repository(repository.name, repository.github_id).info()
        except NotFound:
            return True
        except Forbidden:  # its installation is only suspended
            return False
        self.database.commit(repositories.change, repository, installation_id=info.installation_id)
        return False


def _left_since(session: Session, github_id: int | None, installation_id: int | None, moment: datetime) -> bool:
    departures.take_turn(session)
    left = departures.find(session, "repository", github_id)
    return bool((left and left.at > moment) or departures.find(session, "installation", installation_id))


def _adopt(session: Session, info: RepositoryInfo, as_of: datetime, received_at: datetime) -> None:
    if not _left_since(session, info.id, info.installation_id, as_of):
        _switch_on(session, repositories.ensure(session, info.name, info.id, info.installation_id), received_at)


def _switch_on(session: Session, repository: Repository, received_at: datetime) -> Repository:
    departures.clear(session, "repository", repository.github_id)
    if repository.switched_on_at is None:
        repositories.change(session, repository, switched_on_at=received_at)
        if repository.synced_at is None:
            jobs.add(session, "sync", repository)
    return repository


def _forget_unless_reinstalled(session: Session, repository: Repository) -> None:
    departures.take_turn(session)
    stored = repositories.by_id(session, repository.id)
    if stored and stored.installation_id == repository.installation_id:
        repositories.forget(session, stored, "removed")
