"""Reads the files that reporters attach, and stores their masked errors. One that cannot be read costs nothing else."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import structlog

from bot.clock import now
from bot.github.downloads import TryLaterError, UnreadableError, downloaded, files_behind
from bot.github.file_hosts import FileHosts, FileLink
from bot.ingest import new_errors, threads
from bot.ingest.log_names import Rank, rank_of, rank_of_what_is_in
from bot.ingest.mirror import Mirror
from bot.ingest.unpacking import Log, logs_in
from bot.settings.repository import Config
from bot.store import Session, answers, attachments, issues, jobs, repositories
from bot.store.tables import Attachment
from models.logs.failures import MOST_FAILURES, Failure, failures_in
from models.logs.json_logs import as_lines
from models.problems.personal import without_people
from models.secrets import mask_secrets
from training_data.file_links import file_links
from training_data.records import Issue

SECONDS_FOR_A_FILE = 12.0  # so that one which stalls leaves time for the next
LONGEST_NAME = 100

Found = list[tuple[str, Failure]]  # each with its file's name, likeliest first

log = structlog.get_logger(__name__)


class Budget(NamedTuple):
    files: int
    seconds: float  # for all of them


FOR_AN_ISSUE = Budget(5, 20)
BEFORE_AN_EVENT = Budget(10, 15)  # the Action's cache lacks the files of the last hours
IN_THE_BACKGROUND = Budget(200, 120)


def read_for_issue(mirror: Mirror, number: int) -> None:
    """Before its triage."""
    database, repository = mirror.database, mirror.repository
    if not _is_on(mirror) or not (issue := issues.thread(database, repository.id, number)) or not file_links(issue):
        return
    database.commit(_note_links, mirror, [number])
    _read(mirror, database.query(attachments.waiting, repository.id, FOR_AN_ISSUE.files, number), FOR_AN_ISSUE, number)


def read_earlier(mirror: Mirror, budget: Budget = IN_THE_BACKGROUND) -> int:
    """The newest of the files that no issue's job has read. Returns how many it tried."""
    database, repository = mirror.database, mirror.repository
    if not _is_on(mirror):
        return 0
    stored = database.query(repositories.get, repository.id)
    for numbers in issues.batches(database.query(issues.changed_since, repository.id, stored.linked_revision)):
        found = database.query(issues.threads, repository.id, numbers)
        if linking := [issue.number for issue in found if issue.is_candidate and file_links(issue)]:
            database.commit(_note_links, mirror, linking)
    database.commit(repositories.change, repository, linked_revision=stored.revision)
    return _read(mirror, database.query(attachments.waiting, repository.id, budget.files), budget)


def failures_behind(link: FileLink, hosts: FileHosts, config: Config, deadline: float) -> Found:
    found: Found = []
    problems: list[UnreadableError] = []
    for each in (files := files_behind(link, hosts, deadline, rank_of)):
        try:
            with downloaded(each.url, hosts, deadline) as file:
                logs = logs_in(file, each.name, deadline)
        except UnreadableError as error:
            problems.append(error)
            continue
        for part in logs:
            found += [(_shown(part.name), failure) for failure in _failures_of(part, config)]
            if time.monotonic() > deadline:
                break
    if problems and len(problems) == len(files):
        raise problems[0]
    return sorted(found, key=lambda pair: -pair[1].standing)[:MOST_FAILURES]


def _failures_of(part: Log, config: Config) -> list[Failure]:
    text = as_lines(part.text, is_json=".json" in part.name.lower())
    is_a_log = rank_of_what_is_in(part.name) > Rank.ANY_TEXT
    failures = failures_in(text, config.error_patterns, config.noise_patterns, only_stated=not is_a_log)
    return [each._replace(excerpt=without_people(each.excerpt)) for each in failures]


def _is_on(mirror: Mirror) -> bool:
    config = mirror.repository.config
    return config.attachments and config.mode != "off" and mirror.remote.has_credentials


def _links_to_read(issue: Issue, hosts: FileHosts) -> list[str]:
    """Of the newest posts, and within a post those most like a log by name."""
    posted = file_links(issue)
    ranks = {url: rank for url in posted if (link := hosts.link(url)) and (rank := rank_of_what_is_in(link.name))}
    return sorted(ranks, key=lambda url: (posted[url], ranks[url]), reverse=True)[: FOR_AN_ISSUE.files]


def _note_links(session: Session, mirror: Mirror, numbers: Sequence[int]) -> None:
    repository_id = mirror.repository.id
    issues.lock(session, repository_id)
    for issue in issues.threads(session, repository_id, numbers):
        posted, urls = file_links(issue), _links_to_read(issue, mirror.remote.file_hosts)
        attachments.keep_only(session, repository_id, issue.number, urls)
        attachments.add(session, repository_id, issue.number, {url: posted[url] for url in urls})


def _read(mirror: Mirror, files: Sequence[Attachment], budget: Budget, answering: int | None = None) -> int:
    """Everything is stored at the end, in one transaction with the choice among the errors."""
    deadline, outcomes = time.monotonic() + budget.seconds, []
    for file in files:
        if time.monotonic() < deadline:
            outcomes.append((file, _outcome(mirror, file, min(deadline, time.monotonic() + SECONDS_FOR_A_FILE))))
    if not (outcomes or answering):
        return 0
    repository = mirror.repository
    with mirror.database.write() as session:
        issues.lock(session, repository.id)
        for file, outcome in outcomes:
            if isinstance(outcome, UnreadableError):
                attachments.record_problem(session, file, str(outcome), may_pass=isinstance(outcome, TryLaterError))
            else:
                attachments.record_errors(session, file, outcome)
        changed = attachments.choose_errors(session, repository.id) if outcomes else set()
        for numbers in issues.batches(changed):
            threads.update_comments_citing(session, repository, numbers)
        for number in [answering] if answering else sorted({file.number for file, _ in outcomes}):
            is_news = new_errors.heed_files(session, repository, number)
            answer = answers.find(session, repository.id, number)
            was_late = number in changed and answer and now() - answer.created_at < answers.MAX_AGE
            if not answering and (is_news or was_late):
                jobs.add(session, "issue", repository, number)
    return len(outcomes)


def _outcome(mirror: Mirror, file: Attachment, deadline: float) -> Found | UnreadableError:
    hosts, config = mirror.remote.file_hosts, mirror.repository.config
    if not (link := hosts.link(file.url)):
        return UnreadableError("it is not on this server")
    try:
        with suppress(TryLaterError):
            return failures_behind(link, hosts, config, deadline)
        return failures_behind(link, hosts, config, deadline)  # one quick failure is often the only one
    except UnreadableError as error:
        log.info("cannot read an attached file", issue=file.number, cause=str(error))
        return error
    except Exception as error:  # anyone can attach anything, and the issue must still be answered
        log.warning("reading an attached file failed", issue=file.number, cause=type(error).__name__)
        return UnreadableError(f"reading it failed ({type(error).__name__})")


def _shown(name: str) -> str:
    """Its sender chose it, so it keeps no character that could be markup, a mention or the start of an address."""
    plain = re.sub(r"[^\w./+-]+", "_", without_people(mask_secrets(name[-1000:])))
    return plain if len(plain) <= LONGEST_NAME else f"{plain[: LONGEST_NAME // 2]}…{plain[-LONGEST_NAME // 2 :]}"
