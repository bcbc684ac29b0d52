"""Whether a repository may search those that it names. GitHub is asked, and anything short of a yes is a no."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import structlog

from bot.github.client import GitHub
from bot.github.errors import BadCredentials, Forbidden, GitHubError, Gone, NotFound, RateLimited, Rejected, Unavailable
from bot.github.remote import SETTINGS_PATH, Remote, RepositoryInfo
from bot.ingest.mirror import Mirror
from bot.settings.repository import ConfigError, parse_config
from bot.store import Session, jobs, repositories, siblings
from bot.store.database import Database
from bot.store.siblings import Sibling
from bot.store.tables import Repository

log = structlog.get_logger(__name__)


class NotSearchable(Exception):  # noqa: N818 - it is an answer, not a fault
    """Its message says why, and what would mend it. It is for the operator, and never for a comment."""


def refuse_to_write() -> None:
    raise Forbidden("seenit only reads a repository that it searches for another")


@dataclass(frozen=True, slots=True)
class Siblings:
    database: Database
    github: GitHub
    home: Repository

    def searched(self) -> list[Sibling]:
        return self.database.query(siblings.searched_by, self.home)

    def named(self, name: str) -> Sibling | None:
        return next((each for each in self.searched() if name.lower() in each.names), None)

    def mirror(self, sibling: Repository) -> Mirror:
        """It cannot write, and takes no commands."""
        return Mirror(self.database, sibling, self._remote(sibling.name, sibling.github_id, sibling), _ignore)

    @contextmanager
    def reading(self, sibling: Repository | None) -> Iterator[None]:
        """Any failure over there is raised as an outage, lest it be taken for news of the issue or the account here."""
        try:
            yield
        except GitHubError as error:
            is_our_account = sibling is None or sibling.installation_id in (None, self.home.installation_id)
            if is_our_account and isinstance(error, RateLimited | BadCredentials):
                raise
            raise Unavailable(str(error)) from None

    def check(self, only: Collection[int] | None = None) -> bool:
        """Asks about every name, or `only` about the siblings with these ids. Whether anything has changed."""
        links, wanted = self._links(), self.home.config.also_search
        if dropped := links.keys() - {name.lower() for name in wanted}:
            with self.database.write() as session:
                siblings.unlink(session, self.home, dropped)
                self._follow_up(session)
        has_changed, outages = bool(dropped), []
        for name in (name for name in wanted if only is None or links.get(name.lower()) in only):
            try:
                has_changed |= self._check(name, links)
            except Unavailable as outage:  # the others are still asked about
                outages.append(outage)
        if outages:
            raise outages[0]
        return has_changed

    def look_up(self, name: str) -> RepositoryInfo | None:
        """Stores nothing. None if that is this repository, which an owner's shared file may well name."""
        linked = self.database.query(repositories.by_id, self._links().get(name.lower()))
        stored = linked or self.database.query(repositories.by_name, name)
        # Once found, it is followed by its id, so that nobody gains a hearing by taking over its old name.
        remote = self._remote(linked.name, linked.github_id, linked) if linked else self._remote(name, None, stored)
        with self.reading(stored):
            try:
                info = remote.info()
                if info.id == self.home.github_id:
                    return None
                if info.private is not False:
                    self._require_consent(remote, info.installation_id)
            except (NotFound, Forbidden, Gone, Rejected):
                advice = "Check its name. If it is private, let seenit read its issues and its settings file"
                raise NotSearchable(f"GitHub does not show it to seenit. {advice}") from None
        if not info.has_issues:
            raise NotSearchable("Its issues are switched off")
        return info

    def _require_consent(self, private: Remote, installation_id: int | None) -> None:
        home = self._remote(self.home.name, self.home.github_id, self.home).info()
        if home.private is not True:
            raise NotSearchable("It is private, and nothing from it may appear in a public repository")
        try:
            own, shared = private.settings_file(), private.shared_settings_file()
            config = parse_config(own or "").over(parse_config(shared or ""))
        except ConfigError:
            raise NotSearchable(f"It is private, and its {SETTINGS_PATH} has a mistake") from None
        if home.name.lower() not in map(str.lower, config.also_search):
            raise NotSearchable(f"It is private, so its own also_search must name {home.name}")
        # After an owner is renamed, a stranger can take the old name, which the settings may still hold.
        if installation_id != home.installation_id and self._was_once_the_name_of_another(home.name, installation_id):
            raise NotSearchable(f"It is private, and by {home.name} it may mean a repository that had that name before")

    def _was_once_the_name_of_another(self, name: str, installation_id: int | None) -> bool:
        stored = self.database.query(repositories.everyone)
        return any(name.lower() in each.former_names for each in stored if each.installation_id == installation_id)

    def _check(self, name: str, links: Mapping[str, int | None]) -> bool:
        before = self.database.query(repositories.by_id, links.get(name.lower()))
        try:
            info = self.look_up(name)
        except NotSearchable as refusal:
            log.warning("cannot search a sibling", repository=self.home.name, sibling=name, cause=str(refusal))
            info = None
        if name.lower() in links and (info and (info.id, info.name)) == (before and (before.github_id, before.name)):
            return False
        with self.database.write() as session:
            sibling = info and repositories.ensure_as_sibling(session, info.name, info.id, asked_as=name)
            siblings.link(session, self.home, name, sibling)
            self._follow_up(session)
        return True

    def _follow_up(self, session: Session) -> None:
        siblings.drop_unsearched_guests(session)
        if self.home.switched_on_at:
            jobs.add(session, "check_siblings", self.home)

    def _links(self) -> dict[str, int | None]:
        return {link.name: link.sibling_id for link in self.database.query(siblings.links_of, self.home.id)}

    def _remote(self, name: str, github_id: int | None, stored: Repository | None) -> Remote:
        """Any installation may read a public repository, so one that has none borrows this one's."""
        installation_id = (stored and stored.installation_id) or self.home.installation_id
        return self.github.repository(name, github_id, installation_id, refuse_to_write)


def _ignore(*_: object, **__: object) -> None:
    pass
