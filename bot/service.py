"""Puts the parts together, for the processes, commands and pages above it."""

from collections.abc import Callable, Sequence
from functools import cached_property

from bot.answering.context import Context, open_context
from bot.answering.searching import Searcher
from bot.answering.second_opinion.allowance import Daily, ForOneRun
from bot.answering.second_opinion.reviewer import Reviewer
from bot.commands.running import note_commands
from bot.github.client import GitHub
from bot.ingest.mirror import Mirror
from bot.ingest.siblings import Siblings, refuse_to_write
from bot.learning.cache import ModelCache
from bot.learning.knowledge import Knowledge
from bot.settings.environment import Settings
from bot.store import repositories
from bot.store.database import open_database
from bot.store.tables import Repository


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.models = ModelCache(self.database, settings.cached_models)
        daily = Daily(self.database, settings.reviewer_cap)
        self.reviewer = Reviewer(settings, self.database, daily) if settings.reviewer_url else None

    def cap_this_run(self) -> ForOneRun:
        """For a command that ends: its requests for a second opinion are counted apart from the service's."""
        allowance = ForOneRun(self.settings.reviewer_cap)
        self.reviewer = Reviewer(self.settings, self.database, allowance) if self.reviewer else None
        return allowance

    @cached_property
    def github(self) -> GitHub:
        return GitHub(self.settings.credentials)

    @property
    def has_credentials(self) -> bool:
        return not self.settings.credentials.is_anonymous

    def repository(self, repository_id: int | None) -> Repository | None:
        return self.database.query(repositories.by_id, repository_id)

    def knowledge(self, repository: Repository) -> Knowledge:
        return Knowledge(self.database, self.models, repository)

    def triager(self, repository: Repository, also: Sequence[Repository] = ()) -> Searcher:
        return Searcher(self.knowledge(repository), self.reviewer, also)

    def siblings(self, repository: Repository) -> Siblings:
        return Siblings(self.database, self.github, repository)

    def mirror(self, repository: Repository, before_write: Callable[[], None] = lambda: None) -> Mirror:
        before_write = refuse_to_write if repository.is_guest else before_write
        remote = self.github.repository(repository.name, repository.github_id, repository.installation_id, before_write)
        return Mirror(self.database, repository, remote, note_commands)

    def context(self, repository: Repository, before_write: Callable[[], None]) -> Context:
        mirror = self.mirror(repository, before_write)
        parts = self.knowledge(repository), self.triager(repository), self.siblings(repository)
        return open_context(mirror, *parts, self.settings.dry_run)
