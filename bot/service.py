"""What every part of the bot is handed: the settings, the database, GitHub and the models."""

from collections.abc import Callable, Collection
from functools import cache, cached_property, lru_cache
from itertools import islice

from bot.github import GitHub, Remote
from bot.learning.cache import Shelf
from bot.settings.environment import Settings
from bot.settings.repository import Config, parse_config
from bot.store import corrections, issues
from bot.store.database import open_database
from bot.store.tables import Repository
from models.policy import Corrections
from models.recurring import RecurringError, recurring_errors
from models.triage import Threads, triage
from models.verdict import Verdict
from training_data.records import Issue

_parse_config = lru_cache(maxsize=64)(parse_config)


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.shelf = Shelf(self.database, settings.cached_models)

    @cached_property
    def github(self) -> GitHub:
        return GitHub(self.settings.credentials)

    @property
    def has_credentials(self) -> bool:
        return not self.settings.credentials.is_anonymous

    def remote(self, repository: Repository, before_write: Callable[[], None] = lambda: None) -> Remote:
        return self.github.repository(repository.name, repository.github_id, repository.installation_id, before_write)

    def repository(self, repository_id: int | None) -> Repository | None:
        with self.database.read() as session:
            return session.get(Repository, repository_id) if repository_id else None

    def config(self, repository: Repository) -> Config:
        """The last good settings. A file that was never good may be trying to say "off", so it is not the defaults."""
        if repository.settings_text is None and repository.settings_error:
            return Config(mode="commands-only")
        return _parse_config(repository.settings_text or "")

    def corrections(self, repository: Repository) -> Corrections:
        with self.database.engine.connect() as connection:
            return corrections.load(connection, repository.id)

    def threads(self, repository: Repository) -> Threads:
        def thread(number: int) -> Issue | None:
            with self.database.read() as session:
                return issues.thread(session, repository.id, number)

        return thread

    def recurring_errors(
        self, repository: Repository, *, at_least: int = 2, search: str = "", limit: int | None = None
    ) -> list[RecurringError]:
        threads, corrected = self.threads(repository), self.corrections(repository)
        with self.shelf.model(repository.id, self.config(repository).policy) as model:
            return list(islice(recurring_errors(model, threads, corrected, at_least=at_least, search=search), limit))

    def triage(
        self,
        repository: Repository,
        issue: Issue,
        *,
        earlier_only: bool = False,
        keep: Collection[int] = (),
        settled: bool = False,
        insist: bool = False,
    ) -> Verdict:
        policy, corrected = self.config(repository).policy, self.corrections(repository)
        threads = cache(self.threads(repository))
        with self.shelf.model(repository.id, policy) as model:
            return triage(
                issue,
                model,
                threads,
                policy,
                corrected,
                earlier_only=earlier_only,
                keep=keep,
                settled=settled,
                insist=insist,
            )
