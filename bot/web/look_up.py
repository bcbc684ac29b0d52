"""What the Look up page and `seenit check` share."""

from dataclasses import replace

from bot.service import Service
from bot.store.tables import Repository
from training_data.records import Issue


def as_filed_in(repository: Repository, report: Issue, service: Service) -> Issue:
    """A pasted log or a draft has no address, and the address is what says which product's version to look for."""
    return replace(report, url=report.url or f"{service.settings.github_site}/{repository.name}/issues/{report.number}")
