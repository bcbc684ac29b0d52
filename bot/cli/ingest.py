"""Commands that fill the store and train on it."""

import time
from collections import Counter
from datetime import timedelta
from itertools import chain
from pathlib import Path

import click

from bot.cli.stored import open_repository
from bot.cli.terminal import REPOSITORY, counted, progress, repo_option, say, warn, watched, working
from bot.clock import now
from bot.commands.running import report_retrain
from bot.errors import UserError
from bot.github.errors import BadCredentials, GitHubError, NotFound, RateLimited, Unavailable
from bot.ingest import attachments, importing, sibling_sync
from bot.ingest import sync as syncing
from bot.learning import retraining
from bot.service import Service
from bot.settings.environment import load_settings
from bot.store import discussions, issues, jobs
from bot.store.tables import Repository
from bot.work.lease import JobTakenOverError, holding
from models.cores import using_cores
from training_data.export_gaps import Gaps
from training_data.exports import read_export

SYNC_ATTEMPTS = 4  # that get no further
MOST_SYNC_FAILURES = 40  # in all
LONGEST_WAIT = timedelta(minutes=3)

_TOKEN_ADVICE = "set SEENIT_GITHUB_TOKEN, GH_TOKEN or GITHUB_TOKEN to a token that can read it"


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--repo", type=REPOSITORY, help="Store every issue under this repository, whatever its address says.")
@using_cores()
def import_(paths: tuple[Path, ...], repo: str | None) -> None:
    """Store the issues of an export.

    Reads REST JSON or JSON Lines (plain or gzipped), a github-backup folder, or the output of `gh issue list --json`.
    A broken file stores nothing, and importing again changes nothing.
    """
    service = Service(load_settings())
    gaps = Gaps()
    found = watched(chain.from_iterable(read_export(path, gaps=gaps) for path in paths), "Reading")
    site = service.settings.github_site
    imported = importing.import_issues(
        service.database, found, repo, site, lambda storing, total: watched(storing, "Storing", total)
    )
    for repository, read, changed in imported:
        retraining.index_if_needed(service.database, repository.id, _watch(service, repository, "Indexing"))
        say(f"{repository.name}: read {counted(read, 'issue')}, {changed:,} new or changed.")
    if warnings := list(gaps.warnings()):
        for warning in warnings:
            warn(warning)
        say(f"`seenit sync {imported[0].repository.name}` fetches what is missing.", err=True)


@click.command()
@click.argument("name", metavar="OWNER/NAME", type=REPOSITORY)
@using_cores()
def sync(name: str) -> None:
    """Store a repository's issues and comments from GitHub.

    It resumes where it stopped, and later runs fetch only changes. It posts nothing.
    """
    service = Service(load_settings().with_any_token())
    repository, fetched = sync_with_progress(service, name)
    with working("Reading attached logs"):
        attachments.read_earlier(service.mirror(repository))
    retraining.index_if_needed(service.database, repository.id, _watch(service, repository, "Indexing"))
    stored = service.database.query(issues.count, repository.id)
    summary = f"{counted(fetched['issues'], 'issue')} and {counted(fetched['comments'], 'comment')}"
    say(f"{repository.name}: fetched {summary}. Issues stored: {stored:,}.")
    total, answered = service.database.query(discussions.counts, repository.id)
    if total:
        say(f"Discussions stored: {total:,}, of which {answered:,} answered.")
    _sync_siblings(service, repository)


@click.command()
@repo_option
@using_cores()
def train(repo: str | None) -> None:
    """Retrain, and keep the new model only if it is no worse."""
    service, repository = open_repository(repo)
    job = service.database.commit(jobs.add_and_hold, "retrain", repository)
    if job is None:
        raise UserError(f"{repository.name} is being retrained already: wait for that to finish")
    try:
        with holding(service, job):
            stored = retraining.train_and_store(service.database, repository.id, _watch(service, repository, "Reading"))
    except JobTakenOverError:
        cause = "a worker took the retrain over while this process stood still, or the repository was forgotten"
        raise UserError(f"No model was stored: {cause}") from None
    finally:
        service.database.commit(jobs.finish, job)
    service.database.commit(report_retrain, repository, retraining.describe(stored))
    say(retraining.describe(stored))


def sync_with_progress(service: Service, name: str) -> tuple[Repository, Counter[str]]:
    fetched, repository = Counter[str](), None
    failures = Counter[object]()  # by how far the sync had got
    with progress() as bar:
        tasks = {kind: bar.add_task(f"Fetching {kind}", total=None) for kind in ("issues", "comments", "discussions")}

        def count(kind: str, how_many: int) -> None:
            fetched[kind] += how_many
            bar.advance(tasks[kind], how_many)

        while True:
            try:
                repository = syncing.locate(service.database, service.github, name)
                if stopped_because := syncing.sync(service.mirror(repository), count):
                    warn(f"Not every discussion was read ({stopped_because}). The next sync carries on.")
                return repository, fetched
            except BadCredentials as error:
                raise UserError(f"GitHub rejects the credentials ({error}): they may be mistyped or expired") from None
            except NotFound as error:
                raise UserError(f"Cannot read {name} ({error}): check the name, and {_TOKEN_ADVICE}") from None
            except (RateLimited, Unavailable) as error:
                place = repository and (repository.issues_cursor, repository.comments_cursor, repository.threads_cursor)
                failures[place] += 1
                wait = error.until - now() if isinstance(error, RateLimited) else timedelta(seconds=failures[place])
                if failures[place] >= SYNC_ATTEMPTS or failures.total() >= MOST_SYNC_FAILURES or wait > LONGEST_WAIT:
                    advice = "" if service.has_credentials else f" To get a higher limit, {_TOKEN_ADVICE}."
                    raise UserError(f"{error}. Run this again later, and it resumes.{advice}") from None
                time.sleep(max(wait.total_seconds(), 0))


def _sync_siblings(service: Service, repository: Repository) -> None:
    siblings = service.siblings(repository)
    try:
        siblings.check()
        for mirror in sibling_sync.without_webhooks(siblings):
            sibling = mirror.repository
            with working(f"Reading {sibling.name}"):
                sibling_sync.copy_everything(mirror, lambda *_: None)
            retraining.index_if_needed(service.database, sibling.id, _watch(service, sibling, "Indexing"))
            say(f"{sibling.name} is searched too. Issues stored: {service.database.query(issues.count, sibling.id):,}.")
    except GitHubError as error:
        warn(f"The repositories in also_search are not all stored ({error}). Run this again later, and it resumes.")
        return
    for name in repository.config.also_search:
        if not siblings.named(name) and name.lower() not in (repository.name_key, *repository.former_names):
            warn(f"{name} is in also_search, and is not searched. `seenit doctor` says why.")


def _watch(service: Service, repository: Repository, description: str) -> retraining.Watch:
    _, answered = service.database.query(discussions.counts, repository.id)
    total = service.database.query(issues.count, repository.id) + answered
    return lambda found: watched(found, description, total)
