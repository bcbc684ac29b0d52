"""Stores the issues of an export, all or none."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from bot.errors import UserError
from bot.ingest import threads
from bot.store import issues, repositories
from bot.store.database import Database
from bot.store.tables import Repository
from training_data.links import repository_of
from training_data.records import Issue


class Imported(NamedTuple):
    repository: Repository
    read: int
    changed: int


def import_issues(database: Database, found: Iterable[Issue], name: str | None, site: str) -> list[Imported]:
    stored: dict[str, Repository] = {}
    read, changed = Counter[str](), defaultdict[str, set[int]](set)
    with database.write() as session:
        for batch in issues.batches(found):
            by_repository = defaultdict(list)
            for issue in batch:
                home = name or repository_of(issue.url)
                if home is None:
                    problem = f"Issue {issue.number} has no html_url to tell its repository by"
                    raise UserError(f"{problem}: add --repo OWNER/NAME")
                if home.lower() not in stored:
                    stored[home.lower()] = repositories.ensure(session, home)
                by_repository[home.lower()].append(issue if issue.url else _with_addresses(issue, f"{site}/{home}"))
            for key, its_issues in by_repository.items():
                read[key] += len(its_issues)
                changed[key] |= threads.save(session, stored[key], its_issues).touched
    if not stored:
        raise UserError("The export holds no issues")
    return [Imported(repository, read[key], len(changed[key])) for key, repository in stored.items()]


def _with_addresses(issue: Issue, repository_url: str) -> Issue:
    url = f"{repository_url}/issues/{issue.number}"
    comments = tuple(replace(each, url=each.url or f"{url}#issuecomment-{each.id}") for each in issue.comments)
    return replace(issue, url=url, comments=comments)
