"""Keeps the Action's cache fit to be read by anyone who can open a pull request."""

import os
from collections.abc import Collection
from pathlib import Path

from bot.ingest.masking import MaskedGitHub, Masker, masking_version
from bot.ingest.payloads import Event
from bot.ingest.sync import locate
from bot.learning.cache import up_to_date_model
from bot.service import Service
from bot.store import action_caches, repositories, versions
from bot.store.database import Database
from bot.store.tables import Repository, StoredModel


def open_cache(service: Service, name: str, event: Event | None) -> Repository:
    """From here on, every post is masked before anything else sees it, the event's included."""
    database, masker = service.database, Masker()
    repository = locate(database, service.github, name)
    cache = database.query(action_caches.find, repository.id)
    if not is_cache(service):
        return repository
    if event and cache is None and repository.revision:
        return repository  # an unmasked cache, beside which masked posts would look edited. This run saves nothing
    if not event and (cache is None or cache.masking != masking_version()):
        # Pins, drafts and models all derive from the posts, so only a fresh copy is sure to be clean.
        database.commit(repositories.forget, repository)
        repository = locate(database, service.github, name)
        database.commit(action_caches.begin, repository.id, masking_version())
    service.github = MaskedGitHub(service.github, masker)
    if event:
        masker.event(event)
    return repository


def is_cache(service: Service) -> bool:
    """A database that is given by its address lives elsewhere, and may be a service's."""
    return not service.settings.database_url


def prepare_for_saving(service: Service, repository_id: int, trained: Collection[StoredModel | None]) -> None:
    """Earlier models, and the database's free pages and log, still hold what has been deleted or edited away.

    It is called after a failure too, and action.yml saves the folder only once this has said so.
    """
    database = service.database
    repository = database.query(repositories.get, repository_id)
    for each in (repository, *guests_of(service, repository)):
        _keep_one_current_model(database, each, is_current=any(new and new.id == each.model_id for new in trained))
    action_caches.compact(database)
    if outputs := os.environ.get("GITHUB_OUTPUT"):
        with Path(outputs).open("a", encoding="utf-8") as file:
            file.write("may-save=true\n")


def guests_of(service: Service, repository: Repository) -> list[Repository]:
    return [each.repository for each in service.siblings(repository).searched() if each.repository.is_guest]


def _keep_one_current_model(database: Database, repository: Repository, *, is_current: bool) -> None:
    if repository.model_id and not is_current:
        model = up_to_date_model(database, repository, repository.config.policy)
        versions.store_index(database, repository, model, "the last model was brought up to date")
    database.commit(action_caches.drop_other_models, repository.id)
