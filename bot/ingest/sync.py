"""Copies a repository's issues and comments from GitHub. It resumes where it stopped, and then fetches only changes."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from bot.answering.context import refresh_settings
from bot.answering.silence import MAX_AGE
from bot.answering.wording import read_marker
from bot.commands.running import take_orders
from bot.github import NotFound, Page, Remote, Unsupported
from bot.ingest import threads as intake
from bot.service import Service
from bot.store import answers, issues, jobs, repositories
from bot.store.tables import Repository, now
from training_data.records import Comment

Comments = list[tuple[int, Comment]]
# Called after each request with what it brought: "issues" or "comments", and how many. It may raise to stop the sync.
OnPage = Callable[[str, int], None]

# GitHub's lists can lag a little behind its clock.
OVERLAP = timedelta(minutes=1)


def locate(service: Service, name: str) -> Repository:
    """The stored repository of that name, with GitHub's id, and with its present name if it has been renamed."""
    with service.database.read() as session:
        known = repositories.by_name(session, name)
    info = (service.remote(known) if known else service.github.repository(name)).info()
    with service.database.write() as session:
        stored_as = known.name if known else info.name
        repository = repositories.ensure(session, stored_as, info.id, info.installation_id)
        repositories.rename(session, repository, info.name)
    return repository


def sync(service: Service, repository: Repository, on_page: OnPage = lambda *_: None, *, catch_up: bool = True) -> None:
    """With `catch_up`, what was missed while the bot was down still gets its comment or is carried out."""
    remote, is_first = service.remote(repository), repository.synced_at is None
    refresh_settings(service, repository, remote)
    act_since = max(repository.switched_on_at, now() - MAX_AGE) if repository.switched_on_at else None
    act_since = act_since if catch_up else None
    threads_since = repository.comments_cursor
    for page in remote.issue_pages(_with_overlap(repository.issues_cursor)):
        found = intake.with_originals(page.items, remote)
        with service.database.write() as session:
            changes = intake.store(session, repository, found)
            for number in changes.rewritten:
                if act_since and answers.find(session, repository.id, number):
                    jobs.add(session, "issue", repository, number)
            repositories.change(session, repository, issues_cursor=page.resume_from)
        on_page("issues", len(found))
    for comments in _comment_pages(service, repository, remote, threads_since):
        store_comments(service, repository, remote, comments.items, act_since)
        with service.database.write() as session:
            repositories.change(session, repository, comments_cursor=comments.resume_from)
        on_page("comments", len(comments.items))
    with service.database.write() as session:
        repositories.change(session, repository, synced_at=now())
        for number in answers.unanswered_since(session, repository.id, act_since) if act_since and not is_first else ():
            answers.welcome(session, repository.id, number)
            jobs.add(session, "issue", repository, number)


def store_comments(
    service: Service, repository: Repository, remote: Remote, comments: Comments, act_since: datetime | None = None
) -> None:
    """Commands from before `act_since`, or all if it is None, only correct the model."""
    ours = [(number, c, marker) for number, c in comments if (marker := read_marker(c.body)) and remote.is_mine(c)]
    with service.database.write() as session:
        intake.store(session, repository, comments=comments)
        for number, comment, marker in ours:
            answers.adopt(session, repository.id, number, comment, marker.matches)
        for number, comment in comments:
            take_orders(session, repository, number, comment, quiet=not act_since or comment.created_at < act_since)


def _with_overlap(cursor: datetime | None) -> datetime | None:
    return min(cursor, now() - OVERLAP) if cursor else None


def _comment_pages(
    service: Service, repository: Repository, remote: Remote, since: datetime | None
) -> Iterator[Page[tuple[int, Comment]]]:
    try:
        yield from remote.comment_pages(_with_overlap(since))
    except Unsupported:  # this server has no list of all comments, so each changed thread takes a request
        history = issues.history(service.database, repository.id)
        for updated_at, number in sorted(
            (i.updated_at, i.number) for i in history if not since or i.updated_at >= since
        ):
            try:
                yield Page([(number, comment) for comment in remote.comments(number)], updated_at)
            except NotFound:
                continue
