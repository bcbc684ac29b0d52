"""The tracker of `seenit backtest OWNER/NAME`."""

from collections.abc import Iterator

import click

from bot.cli.ingest import sync_with_progress
from bot.service import Service
from bot.settings.environment import load_settings
from bot.settings.repository import Config
from bot.store import issues, repositories
from training_data.records import Issue


def synced_tracker(name: str) -> tuple[Iterator[Issue], Config]:
    service = Service(load_settings().with_any_token())
    repository = service.database.query(repositories.by_name, name)
    if repository is None or service.has_credentials:
        repository, _ = sync_with_progress(service, name)
    else:
        click.echo(f"There is no token to sync with, so this replays {name} as it is stored.", err=True)
    history = issues.history(service.database, repository.id)
    return (each for each in history if not each.is_discussion), repository.config
